package io.boardpool.coordinator.backoff;

import io.boardpool.common.internal.Method;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.budget.LimitRule;
import org.jspecify.annotations.Nullable;

/**
 * The requests that a hold binds.
 *
 * @param kind {@code read}, {@code write} or the name of a write
 * @param account null for all accounts; empty for requests without one
 */
public record Scope(String kind, @Nullable String account) {
    public static Scope of(Method method) {
        return new Scope(LimitRule.kindOf(method), null);
    }

    /** Reads a {@link #name}. */
    public static Scope parse(String name) {
        String[] parts = name.split(":", 2);
        return new Scope(parts[0], parts.length > 1 ? parts[1] : null);
    }

    /** As in keys: KIND, or KIND:ACCOUNT. */
    public String name() {
        return account == null ? kind : kind + ":" + account;
    }

    public Method method() {
        return kind.equals(LimitRule.READ) ? Method.GET : Method.POST;
    }

    /** The name of the write, or empty if it binds every kind of its method. */
    public String write() {
        return kind.equals(LimitRule.kindOf(method())) ? "" : kind;
    }

    public boolean isWholeMethod() {
        return account == null && write().isEmpty();
    }

    public boolean covers(Scope other) {
        return (kind.equals(other.kind) || kind.equals(LimitRule.kindOf(other.method())))
                && (account == null || account.equals(other.account));
    }

    /** Safe to print. */
    public String inWords() {
        return (write().isEmpty() ? method() : kind)
                + (account == null
                        ? ""
                        : account.isEmpty() ? " without an account" : " of " + Text.printable(account, 40));
    }
}
