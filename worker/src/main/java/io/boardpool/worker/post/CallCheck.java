package io.boardpool.worker.post;

import static io.boardpool.worker.post.MalformedPostException.require;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.outbox.WriteCall;
import io.boardpool.worker.profile.ProfileSpec;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Checks the arguments of a named post against its write, and finds its section. */
final class CallCheck {
    private CallCheck() {}

    /** The call has no null arguments, and its ids are the board's own. {@code given} is the post's section, or empty. */
    static WriteCall check(WriteProfile profile, String name, ObjectNode args, String given)
            throws MalformedPostException {
        Write write = profile.writes().get(name);
        if (write == null) {
            throw new MalformedPostException(Text.quoted(name) + " is not a write of this board. " + profile.choices());
        }
        String usage = ". Use " + write.signature();
        for (String argument : args.propertyNames()) {
            require(
                    write.arguments().containsKey(argument),
                    Text.quoted(argument) + " is not an argument of " + name + usage);
        }
        args.removeNulls();
        String section = given;
        require(section.isEmpty() || profile.sections().contains(section), notASection(profile, section));
        for (Argument argument : write.arguments().values()) {
            JsonNode value = args.path(argument.name());
            String quoted = Text.quoted(argument.name());
            require(!value.isMissingNode() || !argument.required(), "the argument " + quoted + " is missing" + usage);
            require(!value.isContainer() || !argument.scalar(), quoted + " must be a string, a number or a boolean");
            if (argument.isId() && !value.isMissingNode()) {
                section = takeSection(profile, args, argument.name(), section);
            }
        }
        if (section.isEmpty() && !profile.sections().isEmpty() && dependsOnSection(profile, write)) {
            require(
                    profile.sections().size() == 1,
                    "this board has several sections. Name one of " + String.join(", ", profile.sections())
                            + (write.arguments().containsKey(Argument.PARENT)
                                    ? ", by giving the parent as SECTION:ID"
                                    : " as the post's section"));
            section = profile.sections().get(0);
        }
        return new WriteCall(name, Json.write(args), section, Json.text(args, Argument.PARENT));
    }

    /** Takes the section off an id, and returns the post's section as far as it is known then. */
    private static String takeSection(WriteProfile profile, ObjectNode args, String name, String known)
            throws MalformedPostException {
        JsonNode value = args.path(name);
        require(
                value.isString() || value.isIntegralNumber(),
                Text.quoted(name) + " must be a string or a whole number");
        String id = value.asString();
        String section = known;
        int colon = id.indexOf(':');
        if (colon >= 0 && !profile.sections().isEmpty()) {
            section = id.substring(0, colon);
            require(profile.sections().contains(section), notASection(profile, section));
            require(
                    known.isEmpty() || known.equals(section),
                    Text.quoted(name) + " is in the section " + section + ", and the post in " + known);
            id = id.substring(colon + 1);
            args.put(name, id);
        }
        require(!id.isBlank() && id.length() <= 1024, Text.quoted(name) + " must be an id of 1 to 1,024 characters");
        return section;
    }

    /** A write such as the answer to a challenge is the same in every section. */
    private static boolean dependsOnSection(WriteProfile profile, Write write) {
        ProfileSpec spec = profile.board().spec();
        return write.spec().creates().isPresent()
                || Stream.of(write.templates(), spec.headers().values().stream(), spec.auth().values().stream())
                        .flatMap(templates -> templates)
                        .flatMap(template -> template.placeholders().stream())
                        .anyMatch(found -> spec.vars().contains(found.name()));
    }

    private static String notASection(WriteProfile profile, String name) {
        return Text.quoted(name) + " is not a section of this board. "
                + (profile.sections().isEmpty()
                        ? "It has none, so leave the section out"
                        : "Use " + String.join(", ", profile.sections()));
    }
}
