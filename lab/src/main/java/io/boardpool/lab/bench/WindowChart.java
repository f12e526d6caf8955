package io.boardpool.lab.bench;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Draws, for each limiter, how many requests had reached the board in the window before each arrival. */
final class WindowChart {
    private static final int WIDTH = 170;
    private static final int FLOOR = 190;
    private static final int PER_REQUEST = 4;

    private WindowChart() {}

    static String draw(Map<String, LimiterBench.Run> runs, int windowSeconds) {
        StringBuilder svg = new StringBuilder(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 " + (runs.size() * WIDTH + 40)
                        + " 215' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n");
        IntStream.of(0, 20, 40).forEach(count -> svg.append(text(8, FLOOR + 4 - count * PER_REQUEST, count)));
        double last = runs.values().stream()
                .flatMap(run -> run.arrivals().stream())
                .max(Double::compare)
                .orElseThrow();
        int left = 34;
        for (Map.Entry<String, LimiterBench.Run> entry : runs.entrySet()) {
            List<Double> times = entry.getValue().arrivals();
            svg.append(text(left, 16, entry.getKey()))
                    .append(text(
                            left,
                            FLOOR + 18,
                            "0 to " + Math.round(last) + " s, "
                                    + entry.getValue().refused() + " × 429"));
            for (int level : new int[] {0, LimiterBench.LIMIT}) {
                svg.append("<path d='M" + left + " " + (FLOOR - level * PER_REQUEST) + "h" + (WIDTH - 20)
                        + "' stroke='#888'/>\n");
            }
            for (double time : times) {
                long inWindow = times.stream()
                        .filter(other -> other <= time && other > time - windowSeconds)
                        .count();
                svg.append("<circle r='2' cx='" + (left + Math.round(time / last * (WIDTH - 20))) + "' cy='"
                        + (FLOOR - inWindow * PER_REQUEST) + "' fill='"
                        + (inWindow > LimiterBench.LIMIT ? "#c62828" : "#1565c0") + "'/>");
            }
            left += WIDTH;
        }
        return svg.append("\n</svg>\n").toString();
    }

    private static String text(int x, int y, Object words) {
        return "<text x='" + x + "' y='" + y + "'>" + words + "</text>\n";
    }
}
