package io.boardpool.worker.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Says what may have been meant by a name that is not known. */
public final class Spelling {
    private Spelling() {}

    /** A sentence that suggests the nearest of the known names, or else lists them. */
    public static String advice(String given, Collection<String> known) {
        String word = given.substring(0, Math.min(given.length(), 80)).toLowerCase(Locale.ROOT);
        String all = known.isEmpty()
                ? "Remove it."
                : (known.size() == 1 ? "Use " : "Use one of ") + String.join(", ", known) + ".";
        return known.stream()
                .filter(name -> distance(word, name) <= Math.max(1, Math.min(3, (name.length() + 1) / 3)))
                .min(Comparator.comparingInt(name -> distance(word, name)))
                .map(name -> "Did you mean " + name + "?")
                .orElse(all);
    }

    /** The fewest letters to add, drop, replace, or swap with their neighbour. */
    private static int distance(String from, String to) {
        int[][] cost = new int[from.length() + 1][];
        cost[0] = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            cost[i] = new int[to.length() + 1];
            cost[i][0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replaced, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[from.length()][to.length()];
    }
}
