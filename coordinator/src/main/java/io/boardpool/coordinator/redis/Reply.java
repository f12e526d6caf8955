package io.boardpool.coordinator.redis;

import java.util.List;

/** What a script answered: one word, some named values, and rows of named values. */
public record Reply(String verdict, Fields fields, List<Fields> rows) {

    static Reply of(List<Object> raw) {
        return new Reply(
                (String) raw.get(0),
                Fields.ofPairs((List<?>) raw.get(1)),
                ((List<?>) raw.get(2))
                        .stream().map(row -> Fields.ofPairs((List<?>) row)).toList());
    }

    public boolean is(String word) {
        return verdict.equals(word);
    }
}
