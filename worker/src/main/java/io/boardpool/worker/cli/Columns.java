package io.boardpool.worker.cli;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lines up a table for a terminal. */
final class Columns {
    private Columns() {}

    /** Each row has a cell for each heading. */
    static List<String> lines(List<String> headings, Stream<List<String>> rows) {
        List<List<String>> all = Stream.concat(Stream.of(headings), rows).toList();
        String format = IntStream.range(0, headings.size())
                .map(column -> all.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "%-" + width + "s")
                .collect(Collectors.joining("  "));
        return all.stream()
                .map(row -> format.formatted(row.toArray()).stripTrailing())
                .toList();
    }
}
