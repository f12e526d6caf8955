package io.boardpool.coordinator.redis;

import io.boardpool.common.internal.Text;
import java.util.List;

/** What a script answered: a verdict of one word, some named values, and rows of named values. */
public record ScriptReply(String script, String verdict, Fields fields, List<Fields> rows) {
    static ScriptReply of(Script script, List<Object> raw) {
        return new ScriptReply(
                script.path(),
                (String) raw.get(0),
                Fields.ofPairs((List<?>) raw.get(1)),
                ((List<?>) raw.get(2))
                        .stream().map(row -> Fields.ofPairs((List<?>) row)).toList());
    }

    /** Returns this reply if it has that verdict, and throws otherwise. */
    public ScriptReply expect(String word) {
        if (!verdict.equals(word)) {
            throw unexpected();
        }
        return this;
    }

    /** True for the verdict {@code yes} and false for {@code no}. Throws for any other. */
    public boolean either(String yes, String no) {
        if (!verdict.equals(yes) && !verdict.equals(no)) {
            throw unexpected();
        }
        return verdict.equals(yes);
    }

    /** The rows whose field {@code row} names this kind, for a script that answers with several kinds. */
    public List<Fields> rows(String kind) {
        return rows.stream().filter(row -> row.required("row").equals(kind)).toList();
    }

    /** What to throw for a verdict that the caller does not know. */
    public IllegalStateException unexpected() {
        return new IllegalStateException(script + ".lua gave the unexpected reply " + Text.quoted(verdict));
    }
}
