package io.boardpool.worker.listing;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.poll.JsonSpan;
import io.boardpool.worker.poll.MalformedRecords;
import io.boardpool.worker.poll.PollFailure;
import io.boardpool.worker.poll.PollResponse;
import io.boardpool.worker.poll.Validator;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.Paging;
import io.boardpool.worker.profile.Section;
import io.boardpool.worker.profile.TimeForm;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/** Reads the first page of each collection of a section as the leader would, and says how that went. It stores nothing. */
public record ListingTrial(BoardProfile board, BoardUrl url) {
    private static final int MOST_SHOWN = 3;

    /** For {@code since}, so that a quiet board has records to show too. */
    private static final Instant LONG_AGO = Instant.parse("2002-01-01T00:00:00Z");

    /**
     * What one collection gave.
     *
     * @param route empty for replies that no thread on the first page has
     * @param status that of the answer, or 0 if there was none
     * @param failure why its page cannot be used, or empty
     * @param records how many entries the page has, and {@code usable} how many of those became items of this collection
     * @param items the first few
     * @param unfound by key, such as {@code author}, the pointers that found no usable value in any record
     */
    public record Result(
            ItemKind kind,
            String route,
            int status,
            String failure,
            int records,
            int usable,
            List<Item> items,
            Map<String, String> unfound,
            boolean hasNextPage,
            boolean hasValidator) {}

    private record Fetched(
            String route,
            int status,
            String failure,
            List<JsonSpan> records,
            Map<String, String> unfound,
            boolean hasNextPage,
            boolean hasValidator) {
        static Fetched of(
                String route, int status, String failure, List<JsonSpan> records, Map<String, String> unfound) {
            return new Fetched(route, status, failure, records, unfound, false, false);
        }
    }

    /** {@code get} sends one GET for a target, with the profile's headers. */
    public List<Result> of(Section section, Function<String, PollResponse> get) {
        List<DeclaredListing> listings = DeclaredListing.allOf(board.spec());
        DeclaredReads reads = new DeclaredReads(board, section, listings);
        RecordParser parser = new RecordParser(section, MalformedRecords.unreported());
        List<Result> results = new ArrayList<>();
        for (DeclaredListing listing : listings) {
            Fetched page = fetch(listing.first(), withFilter(listing.first(), reads.route(listing.first(), "")), get);
            for (CollectionSpec spec : listing.collections()) {
                List<ListedRecord> records = parse(parser, spec, page, "", listing.nestedIn(spec));
                results.add(result(spec, page, records));
                if (spec.kind() == ItemKind.THREAD && listing.replies().isPresent()) {
                    results.add(replies(reads, parser, listing.replies().get(), records, get));
                }
            }
        }
        return results;
    }

    /** With the filter if its form is known, so that a server that refuses it shows here. */
    private static String withFilter(CollectionSpec spec, String route) {
        return spec.since()
                .flatMap(since -> since.form().map(form -> PageWalk.withSince(route, since, form, LONG_AGO)))
                .orElse(route);
    }

    private Result replies(
            DeclaredReads reads,
            RecordParser parser,
            CollectionSpec spec,
            List<ListedRecord> threads,
            Function<String, PollResponse> get) {
        Optional<JsonPointer> when = spec.under().flatMap(CollectionSpec.Under::when);
        Predicate<ListedRecord> hasReplies = thread -> spec.get().isPresent()
                ? when.filter(at -> Json.text(thread.data().at(at)).equals("0")).isEmpty()
                : !nested(spec, thread).isEmpty();
        Map<String, String> unfound = new LinkedHashMap<>();
        when.filter(at -> !threads.isEmpty() && threads.stream().noneMatch(thread -> has(thread.data(), at)))
                .ifPresent(at -> unfound.put("when", at.toString()));
        if (spec.get().isEmpty()
                && !threads.isEmpty()
                && threads.stream()
                        .allMatch(thread -> thread.span().at(spec.records()).isEmpty())) {
            unfound.put("records", spec.records().toString());
        }
        ListedRecord thread = threads.stream().filter(hasReplies).findFirst().orElse(null);
        if (thread == null) {
            return result(spec, Fetched.of("", 0, "", List.of(), unfound), List.of());
        }
        Fetched page;
        try {
            page = spec.get().isEmpty()
                    ? Fetched.of(spec.records().toString(), 200, "", nested(spec, thread), new LinkedHashMap<>())
                    : fetch(spec, reads.route(spec, reads.section().boardIdOf(thread.id())), get);
        } catch (IllegalArgumentException unfit) {
            page = Fetched.of("", 0, String.valueOf(unfit.getMessage()), List.of(), new LinkedHashMap<>());
        }
        page.unfound().putAll(unfound);
        return result(spec, page, parse(parser, spec, page, thread.id(), Optional.empty()));
    }

    private static List<JsonSpan> nested(CollectionSpec spec, ListedRecord thread) {
        return thread.span().at(spec.records()).flatMap(JsonSpan::elements).orElse(List.of());
    }

    private Fetched fetch(CollectionSpec spec, String target, Function<String, PollResponse> get) {
        String route = target.split("\\?", -1)[0];
        PollResponse response = get.apply(target);
        int status = response.outcome() instanceof Outcome.Answered answer ? answer.status() : 0;
        Map<String, String> unfound = new LinkedHashMap<>();
        try {
            Outcome.Answered answer = response.ok();
            JsonSpan body = JsonSpan.of(answer.body());
            if (body.at(spec.records()).isEmpty()) {
                unfound.put("records", spec.records().toString());
            }
            PageWalk.Page page = new PageWalk(spec, url, target).read(answer);
            if (spec.paging() instanceof Paging.NextValue cursor
                    && body.at(cursor.at()).isEmpty()) {
                unfound.put("paging", cursor.at().toString());
            }
            return new Fetched(
                    route,
                    status,
                    "",
                    page.records(),
                    unfound,
                    !page.next().isEmpty(),
                    !Validator.of(answer).conditions().isEmpty());
        } catch (PollFailure failure) {
            return Fetched.of(route, status, String.valueOf(failure.getMessage()), List.of(), unfound);
        }
    }

    private static List<ListedRecord> parse(
            RecordParser parser, CollectionSpec spec, Fetched page, String thread, Optional<JsonPointer> nested) {
        return page.records().stream()
                .flatMap(span -> parser.parse(spec, span, thread, nested).stream())
                .toList();
    }

    private static Result result(CollectionSpec spec, Fetched page, List<ListedRecord> records) {
        List<JsonNode> raw = page.records().stream()
                .flatMap(span -> span.parse().stream())
                .filter(data -> spec.skip().filter(test -> test.holdsIn(data)).isEmpty())
                .toList();
        Map<String, String> unfound = new LinkedHashMap<>(page.unfound());
        checks(spec).stream()
                .filter(check -> !raw.isEmpty()
                        && raw.stream().noneMatch(data -> check.usable().test(data.at(check.at()))))
                .forEach(
                        check -> unfound.merge(check.key(), check.at().toString(), (one, other) -> one + ", " + other));
        List<Item> items = records.stream()
                .limit(MOST_SHOWN)
                .map(record -> record.toItem(""))
                .toList();
        return new Result(
                spec.kind(),
                page.route(),
                page.status(),
                page.failure(),
                page.records().size(),
                records.size(),
                items,
                unfound,
                page.hasNextPage(),
                page.hasValidator());
    }

    private record Check(String key, JsonPointer at, Predicate<JsonNode> usable) {}

    /** A {@code skip} is left out: its field is often there only in the records that it skips. */
    private static List<Check> checks(CollectionSpec spec) {
        Predicate<JsonNode> any = value -> !value.isMissingNode();
        Predicate<JsonNode> text = JsonNode::isValueNode;
        Predicate<JsonNode> id = value -> !Json.text(value).isEmpty();
        Predicate<JsonNode> time = value -> TimeForm.parse(Json.text(value)).isPresent();
        CollectionSpec.RecordSpec fields = spec.fields();
        List<Check> checks = new ArrayList<>(List.of(new Check("id", fields.id().at(), id)));
        fields.parent()
                .filter(unused -> spec.under().isEmpty())
                .ifPresent(found -> checks.add(new Check("parent", found.at(), id)));
        fields.author().ifPresent(found -> checks.add(new Check("author", found.at(), id)));
        fields.title().ifPresent(found -> checks.add(new Check("title", found.at(), text)));
        fields.text().ifPresent(found -> checks.add(new Check("text", found.at(), text)));
        fields.created().ifPresent(found -> checks.add(new Check("created", found.at(), time)));
        fields.open().ifPresent(found -> checks.add(new Check("open", found.at(), any)));
        fields.watch().forEach(at -> checks.add(new Check("watch", at, any)));
        spec.since().ifPresent(found -> checks.add(new Check("since.at", found.at(), time)));
        spec.tree().ifPresent(at -> checks.add(new Check("tree", at, any)));
        return checks;
    }

    private static boolean has(JsonNode data, JsonPointer at) {
        return !data.at(at).isMissingNode();
    }
}
