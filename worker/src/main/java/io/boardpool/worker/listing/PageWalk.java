package io.boardpool.worker.listing;

import io.boardpool.common.internal.Text;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.Paging;
import io.boardpool.worker.profile.Template;
import io.boardpool.worker.profile.TimeForm;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Goes through the pages of one route. Paging ends at an empty page or a missing link or cursor, never at a short page. */
final class PageWalk {
    private static final Pattern LINK = Pattern.compile("<([^<>]*+)>((?:[^<\"]|\"[^\"]*+\")*+)");
    private static final Pattern NEXT =
            Pattern.compile("(?i);\\s*rel\\s*=\\s*(\"([^\"]*\\s)?next(\\s[^\"]*)?\"|next\\b)");

    /**
     * One answer, taken apart.
     *
     * @param next the target of the page after it, or empty
     * @param isNull whether it had null in place of the list, which some servers write for an empty one
     */
    record Page(List<JsonSpan> records, String next, long fingerprint, boolean isNull) {}

    private final CollectionSpec spec;
    private final BoardUrl url;
    private final Set<String> visited = new HashSet<>();
    private String target;
    private long lastFingerprint;

    PageWalk(CollectionSpec spec, BoardUrl url, String target) {
        this.spec = spec;
        this.url = url;
        this.target = target;
    }

    /** Some servers page only when the parameter is there. */
    static String firstPage(String route, Paging paging) {
        if (paging instanceof Paging.PageNumber pages
                && parameter(route, pages.param()).isEmpty()) {
            return withParameter(route, pages.param(), "1");
        }
        if (paging instanceof Paging.Offset offsets
                && parameter(route, offsets.param()).isEmpty()) {
            return withParameter(route, offsets.param(), "0");
        }
        return route;
    }

    /** Whether a record can slip between two pages when an earlier one is removed. A cursor names a record, and so holds. */
    static boolean canSkip(Paging paging) {
        return paging instanceof Paging.Link || paging instanceof Paging.PageNumber || paging instanceof Paging.Offset;
    }

    /** Empty after the last page. */
    String target() {
        return target;
    }

    /** Reads the answer to {@link #target}, and changes nothing. */
    Page read(Outcome.Answered answer) throws PollFailure {
        JsonSpan body = JsonSpan.of(answer.body());
        Optional<JsonSpan> list = body.at(spec.records());
        if (list.filter(JsonSpan::isNull).isPresent() && !spec.records().matches()) {
            return new Page(List.of(), "", 0, true);
        }
        List<JsonSpan> records = list.flatMap(JsonSpan::elements).orElseThrow(this::noList);
        String next = records.isEmpty() ? "" : next(answer, body, records);
        if (next.equals(target) || visited.contains(next)) {
            throw failure("names a next page that was read already");
        }
        long fingerprint = list.orElseThrow().fingerprint();
        if (!records.isEmpty() && fingerprint == lastFingerprint) {
            throw failure("gave the same page twice. Check the profile's paging");
        }
        return new Page(records, next, fingerprint, false);
    }

    void moveTo(String next, long fingerprint) {
        visited.add(target);
        target = next;
        lastFingerprint = fingerprint;
    }

    PollFailure noList() {
        return failure(
                "is not JSON with a list " + (spec.records().matches() ? "at its root" : "at " + spec.records()));
    }

    private String next(Outcome.Answered answer, JsonSpan body, List<JsonSpan> records) throws PollFailure {
        Paging paging = spec.paging();
        if (paging instanceof Paging.PageNumber pages) {
            return counted(pages.param(), 1);
        }
        if (paging instanceof Paging.Offset offsets) {
            return counted(offsets.param(), records.size());
        }
        if (paging instanceof Paging.NextValue cursor) {
            String value = body.at(cursor.at()).map(JsonSpan::scalar).orElse("");
            return value.isEmpty() ? "" : withParameter(target, cursor.param(), value);
        }
        if (paging instanceof Paging.LastValue cursor) {
            String value = records.stream()
                    .flatMap(record -> record.at(cursor.at()).map(JsonSpan::scalar).stream())
                    .filter(text -> !text.isEmpty())
                    .reduce((earlier, later) -> later)
                    .orElseThrow(() -> failure("has no record with a value at " + cursor.at() + " to page by"));
            return withParameter(target, cursor.param(), value);
        }
        return paging instanceof Paging.Link ? linked(answer) : "";
    }

    /** The target of the answer's next link, or empty. */
    String linked(Outcome.Answered answer) throws PollFailure {
        Optional<String> link = LINK.matcher(String.join(",", answer.headers().getOrDefault("link", List.of())))
                .results()
                .filter(found -> NEXT.matcher(found.group(2)).find())
                .map(found -> found.group(1))
                .findFirst();
        // Ending here instead would make all later records look removed.
        return link.isEmpty()
                ? ""
                : url.follow(target, link.get())
                        .orElseThrow(
                                () -> failure("links to a next page outside the board's URL, which is not followed"));
    }

    private String counted(String name, int step) throws PollFailure {
        String value = parameter(target, name);
        if (!value.matches("[0-9]{1,15}")) {
            throw failure("has no number in its parameter " + name);
        }
        return withParameter(target, name, Long.toString(Long.parseLong(value) + step));
    }

    private PollFailure failure(String what) {
        return new PollFailure(Text.printable(target.split("\\?", -1)[0], 120) + " " + what);
    }

    static String withSince(String target, CollectionSpec.Since since, TimeForm form, Instant time) {
        return withParameter(target, since.param(), since.prefix() + form.format(time));
    }

    static String withParameter(String target, String name, String value) {
        Stream<String> others = pairs(target).filter(pair -> !isNamed(pair, name));
        return target.split("\\?", -1)[0] + "?"
                + Stream.concat(others, Stream.of(Template.escape(name) + "=" + Template.escape(value)))
                        .collect(Collectors.joining("&"));
    }

    static boolean hasValue(String target, String value) {
        return pairs(target).anyMatch(pair -> pair.endsWith("=" + value));
    }

    private static String parameter(String target, String name) {
        return pairs(target)
                .filter(pair -> isNamed(pair, name))
                .map(pair -> pair.substring(pair.indexOf('=') + 1))
                .findFirst()
                .orElse("");
    }

    private static boolean isNamed(String pair, String name) {
        return pair.startsWith(name + "=") || pair.startsWith(Template.escape(name) + "=");
    }

    private static Stream<String> pairs(String target) {
        return Stream.of(target.split("\\?", 2)).skip(1).flatMap(query -> Stream.of(query.split("&", -1)));
    }
}
