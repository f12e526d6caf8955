package io.boardpool.worker.post;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.boardpool.coordinator.outbox.OnDoubt;
import io.boardpool.worker.profile.CollectionSpec;
import io.boardpool.worker.profile.ProfileSpec;
import io.boardpool.worker.profile.Template;
import io.boardpool.worker.profile.WriteSpec;
import java.net.URLDecoder;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.node.MissingNode;

/**
 * One of a profile's writes, with all that follows from it.
 *
 * @param collection the one in which it makes an item, if the profile reads that
 * @param visible whether the board may show it, so that a read should follow it
 * @param readBack gives the matcher for such a post in doubt
 */
public record Write(
        WriteSpec spec,
        Map<String, Argument> arguments,
        Optional<CollectionSpec> collection,
        boolean visible,
        OnDoubt onDoubt,
        Function<ReadBack.Search, ReadBack.Matcher> readBack) {

    static Write of(WriteSpec spec, ProfileSpec profile) {
        Optional<CollectionSpec> collection =
                spec.creates().map(creates -> profile.collections().get(creates.kind()));
        OnDoubt onDoubt = spec.doubt();
        // Finding the item would not bring back a secret that was in the lost answer.
        boolean canLook = collection.isPresent() && spec.keepSecret().isEmpty();
        return new Write(
                spec,
                Argument.of(spec, profile.vars()),
                collection,
                !profile.collections().isEmpty(),
                onDoubt == OnDoubt.LOOK && !canLook ? OnDoubt.ASK : onDoubt,
                search -> NewItemMatcher.of(search, NewItemMatcher.Particulars.NONE));
    }

    /** This write, read back by other means than the profile's. One that is resent stays so. */
    public Write readBackBy(Function<ReadBack.Search, ReadBack.Matcher> matcher) {
        OnDoubt look = onDoubt == OnDoubt.RESEND ? onDoubt : OnDoubt.LOOK;
        return new Write(spec, arguments, collection, visible, look, matcher);
    }

    public Write invisible() {
        return new Write(spec, arguments, collection, false, onDoubt, readBack);
    }

    public String name() {
        return spec.name();
    }

    /** Such a write is never signed by the board's account, whose secret its answer would replace. */
    boolean issuesSecret() {
        return spec.keepSecret().isPresent();
    }

    /** As in {@code reply (parent, text, note?)}. */
    public String signature() {
        return arguments.values().stream()
                .map(argument -> argument.name() + (argument.required() ? "" : "?"))
                .collect(joining(", ", name() + " (", ")"));
    }

    BodyTemplate body() {
        return new BodyTemplate(spec.body().orElse(MissingNode.getInstance()));
    }

    Stream<Template> templates() {
        return Stream.of(
                        List.of(spec.route()),
                        spec.headers().values(),
                        body().strings().values())
                .flatMap(Collection::stream);
    }

    /** If a path is this write's route, the thread that it names, or the empty string for none. */
    Optional<String> threadInPath(String path) {
        List<String> wanted = List.of(spec.route().text().split("/", -1));
        List<String> given = List.of(path.split("/", -1));
        if (!spec.verb().equals("POST") || wanted.size() != given.size()) {
            return Optional.empty();
        }
        String thread = "";
        for (int i = 0; i < wanted.size(); i++) {
            Optional<Template.Placeholder> only = new Template(wanted.get(i)).only();
            if (only.isPresent() ? given.get(i).isEmpty() : !wanted.get(i).equals(given.get(i))) {
                return Optional.empty();
            }
            if (only.isPresent() && only.get().name().equals(Argument.PARENT)) {
                thread = URLDecoder.decode(given.get(i).replace("+", "%2B"), UTF_8);
            }
        }
        return Optional.of(thread);
    }
}
