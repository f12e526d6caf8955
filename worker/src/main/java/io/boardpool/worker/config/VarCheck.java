package io.boardpool.worker.config;

import io.boardpool.common.internal.Text;
import io.boardpool.worker.profile.ProfileSpec;
import io.boardpool.worker.profile.Template;
import io.boardpool.worker.profile.WriteSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks an operator's values for a profile's vars. Each method returns what to change, if anything. */
public final class VarCheck {
    private VarCheck() {}

    public static Optional<String> unknown(ProfileSpec profile, String name) {
        return profile.vars().contains(name)
                ? Optional.empty()
                : Optional.of("The profile " + profile.name() + " has no var " + Text.quoted(name) + ". "
                        + Spelling.advice(name, profile.vars()));
    }

    /** A var may be left out if the profile has it only as {@code {name?}}. */
    public static Optional<String> unfit(ProfileSpec profile, Map<String, String> vars, String account) {
        List<Template> routes = new ArrayList<>();
        List<Map<String, Template>> headers = new ArrayList<>(List.of(profile.headers(), profile.auth()));
        List<Template> all = new ArrayList<>();
        profile.collections().values().forEach(collection -> collection.get().ifPresent(routes::add));
        for (WriteSpec write : profile.writes().values()) {
            routes.add(write.route());
            headers.add(write.headers());
            write.body().ifPresent(body -> all.add(new Template(body.toString())));
        }
        all.addAll(routes);
        headers.forEach(some -> all.addAll(some.values()));
        List<Template.Placeholder> used = all.stream()
                .flatMap(template -> template.placeholders().stream())
                .distinct()
                .toList();
        List<String> missing = profile.vars().stream()
                .filter(name -> !vars.containsKey(name))
                .filter(name -> used.contains(new Template.Placeholder(name, false))
                        || !used.contains(new Template.Placeholder(name, true)))
                .toList();
        if (!missing.isEmpty()) {
            return Optional.of("The profile " + profile.name() + " needs a value for " + String.join(" and ", missing)
                    + ". Give it under vars in the configuration, or as --var " + missing.get(0) + "=VALUE.");
        }
        if (account.isEmpty() && readsNeedAccount(profile)) {
            return Optional.of("The profile " + profile.name()
                    + " reads with {account}. Give it as account in the configuration, or as --account.");
        }
        Map<String, String> values = new HashMap<>();
        used.forEach(placeholder -> values.put(placeholder.name(), "x"));
        values.putAll(vars);
        if (!account.isEmpty()) {
            values.put("account", account);
        }
        try {
            routes.forEach(route -> route.route(values));
            headers.forEach(some -> Template.headers(some, values));
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of("The value of " + e.getMessage() + ". Change it.");
        }
    }

    private static boolean readsNeedAccount(ProfileSpec profile) {
        return profile.collections().values().stream()
                .flatMap(collection -> Stream.concat(collection.get().stream(), profile.headers().values().stream()))
                .anyMatch(template -> template.placeholders().contains(new Template.Placeholder("account", false)));
    }
}
