package io.boardpool.lab.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Measurements of one thing. Any thread may add to them. */
final class Samples {
    private final List<Double> values = new ArrayList<>();

    synchronized void add(double value) {
        values.add(value);
    }

    synchronized int count() {
        return values.size();
    }

    synchronized double quantile(double share) {
        Collections.sort(values);
        return values.get((int) Math.min(values.size() - 1, share * values.size()));
    }

    synchronized double mean() {
        return values.stream().mapToDouble(value -> value).average().orElseThrow();
    }

    double median() {
        return quantile(0.5);
    }

    /** The median, with the least and the greatest. */
    String spread(int decimals) {
        String all = number(median(), decimals);
        return count() == 1
                ? all
                : all + " (" + number(quantile(0), decimals) + "–" + number(quantile(1), decimals) + ")";
    }

    static String number(Number value, int decimals) {
        return String.format(Locale.ROOT, "%,." + decimals + "f", value.doubleValue());
    }
}
