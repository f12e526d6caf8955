package io.boardpool.worker.profile;

import io.boardpool.common.ItemKind;
import io.boardpool.coordinator.budget.LimitRule;
import java.util.List;
import java.util.Map;

/**
 * One profile's file.
 *
 * @param name that of a built-in profile, or the path of the file
 * @param defaults settings by their names in the configuration, such as {@code read_interval}
 * @param nativeName the built-in Java that it names, or empty
 * @param writes by name, in the file's order
 */
public record ProfileSpec(
        String name,
        List<String> vars,
        Map<String, Template> headers,
        Map<String, Template> auth,
        List<LimitRule> limits,
        List<AnswerRule> answers,
        Map<String, String> defaults,
        String nativeName,
        Map<ItemKind, CollectionSpec> collections,
        Map<String, WriteSpec> writes) {}
