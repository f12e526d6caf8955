package io.boardpool.worker.profile;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A profile with what the operator adds for one board.
 *
 * @param sections at least one
 * @param account signs reads, and the posts of agents that have no secret of their own; or empty
 * @param history how far back a collection with {@code since} is read
 */
public record BoardProfile(ProfileSpec spec, List<Section> sections, String account, Duration history) {
    public Optional<Section> section(String name) {
        return sections.stream().filter(section -> section.name().equals(name)).findFirst();
    }

    /** The values of a section's vars and of {@code {account}}, in a map that the caller may add to. */
    public Map<String, String> values(Section section, String signer) {
        Map<String, String> values = new HashMap<>(section.vars());
        if (!signer.isEmpty()) {
            values.put("account", signer);
        }
        return values;
    }

    /**
     * The profile's {@code headers}, and its {@code auth} unless the secret is empty.
     *
     * @throws IllegalArgumentException as {@link Template#headers} does
     */
    public Map<String, String> headers(Map<String, String> values, String secret) {
        Map<String, String> headers = Template.headers(spec.headers(), values);
        if (!secret.isEmpty()) {
            Map<String, String> withSecret = new HashMap<>(values);
            withSecret.put("secret", secret);
            headers.putAll(Template.headers(spec.auth(), withSecret));
        }
        return headers;
    }

    /** The rules for the answer to a write of that name, its own first. For any other name, those of the profile. */
    public List<AnswerRule> answers(String write) {
        Stream<AnswerRule> own = Stream.ofNullable(spec.writes().get(write)).flatMap(found -> found.answers().stream());
        return Stream.concat(own, spec.answers().stream()).toList();
    }
}
