package io.boardpool.worker.rendezvous;

import io.boardpool.common.internal.Limit;
import io.boardpool.common.internal.Method;
import io.boardpool.worker.poll.PublishedLimits;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the limits that {@code /instructions} states, in its "Rate limits" table or in its one-line form. The text is
 * full of other numbers, so only these two forms count, and a text that contradicts itself gives nothing.
 */
final class InstructionsParser {
    static final String ROUTE = "/instructions";

    private static final int LONGEST_LINE = 600;
    private static final String COUNT =
            "(?<![0-9.,-])([0-9]{1,3}(?:,[0-9]{3}){1,2}|[0-9]{1,9})(?![0-9]|[.,][0-9]| [0-9]{3}\\b| ?(?:k|[km]i?b)\\b)";
    private static final String SPAN =
            "(?:([0-9]{1,6}(?:\\.[0-9]{1,3})?) ?)?(seconds?|secs?|s|minutes?|mins?|hours?|h|days?)\\b";
    private static final Pattern HEADING = Pattern.compile("(#{1,6}) (.*)");
    private static final Pattern WINDOW_ROW = Pattern.compile("\\| ?window[^|]*\\| ?" + SPAN);
    private static final Pattern LIMIT_ROW =
            Pattern.compile("\\| ?(get|post)(?: requests?)?(?: \\([^|/]*\\))? ?\\| ?(?:up to|at most|≤) ?" + COUNT
                    + "(?: requests?)? ?(?:/|per) ?(?:window|" + SPAN + ")");
    private static final Pattern METHOD_FIRST = Pattern.compile("\\b(get|post)s?(?: requests?)?:? ?≤ ?" + COUNT);
    private static final Pattern COUNT_FIRST = Pattern.compile("≤ ?" + COUNT + " (get|post)s?\\b");
    private static final Pattern PER = Pattern.compile("(?:\\bper |/ ?)" + SPAN);
    private static final Pattern NAMED_WINDOW =
            Pattern.compile("(?:\\bwindow[,:]? (?=[0-9])|(?<![0-9.,])(?=[0-9.]{1,10} ?[a-z]{1,7} window))" + SPAN);

    private final Set<Long> windowsMs = new HashSet<>();
    private final Map<Method, Set<Integer>> counts = new EnumMap<>(Method.class);

    private InstructionsParser() {}

    static PublishedLimits parse(String markdown) {
        InstructionsParser found = new InstructionsParser();
        boolean inCode = false;
        int sectionLevel = 0;
        for (String raw : markdown.lines()
                .limit(20_000)
                .filter(line -> line.length() <= LONGEST_LINE)
                .toList()) {
            inCode ^= raw.stripLeading().startsWith("```");
            String line = raw.toLowerCase(Locale.ROOT)
                    .replaceAll("[*`\uFEFF]", "")
                    .replace("<=", "≤")
                    .replaceAll("\\h+", " ")
                    .strip();
            Matcher heading = HEADING.matcher(line);
            if (inCode) {
                continue;
            }
            if (heading.matches()) {
                int level = heading.group(1).length();
                sectionLevel =
                        heading.group(2).matches(".*rate.?limit.*") ? level : level <= sectionLevel ? 0 : sectionLevel;
            } else if (sectionLevel > 0 && line.startsWith("|")) {
                found.row(line);
            } else if (line.contains("≤")) {
                found.oneLine(line);
            }
        }
        return found.conclude();
    }

    private void row(String line) {
        Matcher window = WINDOW_ROW.matcher(line);
        if (window.lookingAt()) {
            window(window.group(1), window.group(2));
        }
        Matcher limit = LIMIT_ROW.matcher(line);
        if (limit.lookingAt()) {
            count(limit.group(1), limit.group(2));
            if (limit.group(4) != null) {
                window(limit.group(3), limit.group(4));
            }
        }
    }

    private void oneLine(String line) {
        var spans = Stream.of(PER, NAMED_WINDOW)
                .flatMap(form -> form.matcher(line).results())
                .toList();
        var methodFirst = METHOD_FIRST.matcher(line).results().toList();
        var countFirst = COUNT_FIRST.matcher(line).results().toList();
        if (spans.isEmpty() || (methodFirst.isEmpty() && countFirst.isEmpty())) {
            return;
        }
        spans.forEach(span -> window(span.group(1), span.group(2)));
        // "GET ≤ 40 POST ≤ 8" can be read both ways; the reading that explains more of the line is the right one.
        if (methodFirst.size() >= countFirst.size()) {
            methodFirst.forEach(match -> count(match.group(1), match.group(2)));
        } else {
            countFirst.forEach(match -> count(match.group(2), match.group(1)));
        }
    }

    private void count(String method, String count) {
        counts.computeIfAbsent(Method.valueOf(method.toUpperCase(Locale.ROOT)), any -> new HashSet<>())
                .add(Integer.valueOf(count.replace(",", "")));
    }

    private void window(@Nullable String number, String unit) {
        long unitMs = switch (unit.charAt(0)) {
            case 's' -> 1000;
            case 'm' -> 60_000;
            case 'h' -> 3_600_000;
            default -> 86_400_000;
        };
        windowsMs.add(Math.round((number == null ? 1 : Double.parseDouble(number)) * unitMs));
    }

    private PublishedLimits conclude() {
        if (counts.isEmpty()) {
            return PublishedLimits.none(ROUTE + " states no limits");
        }
        if (windowsMs.size() != 1 || counts.values().stream().anyMatch(stated -> stated.size() > 1)) {
            return PublishedLimits.none(ROUTE + " is ambiguous about its limits");
        }
        Duration window = Duration.ofMillis(windowsMs.iterator().next());
        if (window.isZero() || window.toMillis() > 86_400_000 || counts.containsValue(Set.of(0))) {
            return PublishedLimits.none(ROUTE + " states limits that make no sense");
        }
        Map<Method, Limit> limits = new EnumMap<>(Method.class);
        counts.forEach((method, stated) ->
                limits.put(method, new Limit(stated.iterator().next(), window)));
        return new PublishedLimits(limits, "");
    }
}
