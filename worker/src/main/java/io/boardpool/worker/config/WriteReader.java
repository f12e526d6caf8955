package io.boardpool.worker.config;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.budget.LimitRule;
import io.boardpool.coordinator.outbox.OnDoubt;
import io.boardpool.worker.profile.AnswerRule;
import io.boardpool.worker.profile.Template;
import io.boardpool.worker.profile.WriteSpec;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a profile's {@code writes} and {@code answers}. */
final class WriteReader {
    static final List<String> KEYS =
            List.of("post", "put", "patch", "headers", "body", "creates", "keep_secret", "doubt", "first", "answers");

    private static final List<String> VERBS = KEYS.subList(0, 3);

    private WriteReader() {}

    static WriteSpec write(YamlValue value, Set<ItemKind> collections) {
        String name = value.key();
        value.require(
                name.matches("[A-Za-z][A-Za-z0-9_-]{0,39}"),
                Text.quoted(name) + " cannot name a write. Use a letter, then up to 39 letters, digits, _ and -.");
        value.require(
                !name.equals(LimitRule.READ) && !name.equals(LimitRule.WRITE),
                "In limits, " + name + " means every " + name + ". Give this write another name.");
        value.withKeys(KEYS);
        List<YamlValue> routes =
                VERBS.stream().flatMap(verb -> value.find(verb).stream()).toList();
        value.require(routes.size() == 1, name + " needs exactly one of post, put and patch, with its route.");
        Template route = TemplateReader.route(routes.get(0), TemplateReader::withArguments);
        Map<String, Template> headers = TemplateReader.headers(value, "headers", TemplateReader::withArguments);
        List<Template> inBody = value.find("body").stream()
                .flatMap(YamlValue::scalars)
                .map(TemplateReader::withArguments)
                .toList();
        OnDoubt doubt =
                value.find("doubt").map(given -> given.oneOf(OnDoubt.values())).orElse(OnDoubt.LOOK);
        boolean sendsKey = Stream.of(List.of(route), headers.values(), inBody)
                .flatMap(templates -> templates.stream())
                .anyMatch(template -> TemplateReader.has(template, "key"));
        if (doubt == OnDoubt.RESEND && !sendsKey) {
            throw value.get("doubt", "look")
                    .mistake("doubt: resend would post twice, since the write sends no {key}. Add a header such as"
                            + " Idempotency-Key: \"{key}\", or use look or ask.");
        }
        return new WriteSpec(
                name,
                routes.get(0).key().toUpperCase(Locale.ROOT),
                route,
                headers,
                value.find("body").map(YamlValue::json),
                value.find("creates").map(creates -> creates(creates, collections)),
                value.find("keep_secret").map(PointerReader::pointer),
                doubt,
                value.find("first").map(YamlValue::isTrue).orElse(false),
                answers(value));
    }

    /** The {@code answers} of a profile or of a write. */
    static List<AnswerRule> answers(YamlValue owner) {
        return owner.itemsOf("answers").stream().map(WriteReader::answer).toList();
    }

    private static WriteSpec.Creates creates(YamlValue value, Set<ItemKind> collections) {
        YamlValue in = value.isMapping() ? value.withKeys("in", "id").get("in", "threads") : value;
        List<String> names = collections.stream().map(ItemKind::collection).toList();
        in.require(
                names.contains(in.text()),
                "creates names " + Text.quoted(in.text()) + ", which is not among the profile's collections. "
                        + Spelling.advice(in.text(), names));
        return new WriteSpec.Creates(
                List.copyOf(collections).get(names.indexOf(in.text())),
                value.isMapping() ? value.find("id").map(PointerReader::selector) : Optional.empty());
    }

    private static AnswerRule answer(YamlValue rule) {
        rule.require(rule.isMapping(), "Write a rule as {status: 403, contains: slow down, then: wait}.");
        rule.withKeys("status", "contains", "at", "is", "not", "then", "at_least");
        Set<Integer> statuses = rule.itemsOf("status").stream()
                .map(status -> status.number(100, 599))
                .collect(Collectors.toUnmodifiableSet());
        String contains = rule.find("contains").map(YamlValue::text).orElse("");
        boolean tests = Stream.of("at", "is", "not").anyMatch(rule.entries()::containsKey);
        rule.require(
                tests || !statuses.isEmpty() || !contains.isEmpty(),
                "This rule would match every answer. Give it status, contains or at.");
        AnswerRule.Then then = rule.get("then", "wait").oneOf(AnswerRule.Then.values());
        Optional<YamlValue> atLeast = rule.find("at_least");
        atLeast.ifPresent(given -> given.require(then == AnswerRule.Then.WAIT, "at_least goes only with then: wait."));
        return new AnswerRule(
                statuses,
                contains,
                tests ? Optional.of(PointerReader.conditionIn(rule)) : Optional.empty(),
                then,
                atLeast.map(given -> given.parse(Durations::parse)).orElse(Duration.ZERO));
    }
}
