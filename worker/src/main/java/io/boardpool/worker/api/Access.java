package io.boardpool.worker.api;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.internal.Text;
import io.boardpool.worker.api.AgentTokens.Grant;
import io.boardpool.worker.service.ApiException;
import io.javalin.http.Context;
import java.util.Optional;
import java.util.function.Supplier;

/** Who makes one request. What its token opens follows the worker's settings for as long as the request lasts. */
public final class Access {
    private static final String ATTRIBUTE = Access.class.getName();

    enum Role {
        OPERATOR,
        AGENT,
        /** Has no token, and is let in without one. */
        ANONYMOUS,
        /** Has no token, and is not let in. */
        REFUSED
    }

    final Role role;
    private final String agent;
    private final String token;
    private final Supplier<HttpSettings> settings;

    private Access(Role role, String agent, String token, Supplier<HttpSettings> settings) {
        this.role = role;
        this.agent = agent;
        this.token = token;
        this.settings = settings;
    }

    static Access as(Role role, Supplier<HttpSettings> settings) {
        return new Access(role, "", "", settings);
    }

    static Access ofOperator(String token, Supplier<HttpSettings> settings) {
        return new Access(Role.OPERATOR, "", token, settings);
    }

    static Access ofAgent(Grant grant, String token, Supplier<HttpSettings> settings) {
        return new Access(Role.AGENT, grant.agent(), token, settings);
    }

    public static Access of(Context context) {
        return requireNonNull(context.attribute(ATTRIBUTE));
    }

    /** Whether the request has the pool's token, and so may act. */
    public static boolean isOperator(Context context) {
        return of(context).role == Role.OPERATOR;
    }

    /** Without one, nobody can act over HTTP. */
    public static boolean poolHasToken(Context context) {
        return !of(context).settings.get().token().isEmpty();
    }

    void attachTo(Context context) {
        context.attribute(ATTRIBUTE, this);
    }

    public boolean isAgent() {
        return role == Role.AGENT;
    }

    /** Empty unless the request has an agent's token. */
    public String agent() {
        return agent;
    }

    /** Empty likewise. */
    String agentsToken() {
        return isAgent() ? token : "";
    }

    boolean hasToken() {
        return role == Role.OPERATOR || role == Role.AGENT;
    }

    /** Whether the caller has a token, or is on the machine of a pool that has none. */
    boolean isTrusted() {
        return hasToken() || (settings.get().token().isEmpty() && settings.get().isLoopback());
    }

    boolean opens(String board) {
        if (role == Role.OPERATOR) {
            return token.equals(settings.get().token());
        }
        return !isAgent() || grantNow().filter(grant -> grant.opens(board)).isPresent();
    }

    /** The refusal is the same whether or not there is such a board. */
    void requireOpens(String board) {
        if (opens(board)) {
            return;
        }
        throw grantNow().isEmpty()
                ? new ApiException(401, "This token has been revoked.")
                : new ApiException(
                        403,
                        "The token of " + Text.quoted(agent) + " does not open the board " + Text.quoted(board)
                                + ". GET /v1/boards lists those that it opens.");
    }

    private Optional<Grant> grantNow() {
        return settings.get()
                .agents()
                .grantOf(token)
                .filter(grant -> grant.agent().equals(agent));
    }
}
