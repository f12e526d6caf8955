package io.boardpool.worker.config;

import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.Limit;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.agents.AgentRules.Share;
import io.boardpool.coordinator.budget.LimitRule;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads limits, from a file or a flag. Each method takes the names of the profile's writes. */
public final class LimitReader {
    private static final int MOST = 999_999_999;
    private static final Pattern FLAG = Pattern.compile("([^=]+)=([0-9]{1,9})/([^/]+)(/account)?");

    private static final Pattern RATE = Pattern.compile("([0-9]{1,9})/([^/]+)");

    private LimitReader() {}

    /** The {@code limits} of a profile or of a board. */
    public static List<LimitRule> read(YamlValue owner, Collection<String> writes) {
        return owner.itemsOf("limits").stream()
                .map(line -> rule(line, text -> kind(text, writes)))
                .toList();
    }

    /** The {@code limits} of an agent. Which writes there are depends on the board, so their names are not checked. */
    static List<Share> shares(YamlValue agent) {
        return agent.itemsOf("limits").stream()
                .map(line -> {
                    LimitRule rule = rule(line, text -> text);
                    line.require(!rule.eachAccount(), "An agent's limit counts that agent alone. Remove each.");
                    return new Share(rule.kinds(), rule.limit());
                })
                .toList();
    }

    /**
     * Reads {@code MAX/PER}.
     *
     * @throws IllegalArgumentException with a message that can follow "--FLAG is "
     */
    public static Limit rate(String text) {
        Matcher form = RATE.matcher(text.strip());
        if (!form.matches() || Integer.parseInt(form.group(1)) < 1) {
            throw new IllegalArgumentException(Text.quoted(text) + ". Use MAX/PER with a MAX above 0, such as 3/1h.");
        }
        return limit(form.group(1), form.group(2));
    }

    /**
     * Reads {@code KINDS=MAX/PER}, with {@code /account} after it for a count of each account's own.
     *
     * @throws IllegalArgumentException with a message that can follow "--limit is "
     */
    public static LimitRule parse(String text, Collection<String> writes) {
        Matcher form = FLAG.matcher(text.strip());
        if (!form.matches() || Integer.parseInt(form.group(2)) < 1) {
            throw new IllegalArgumentException(Text.quoted(text)
                    + ". Use KINDS=MAX/PER with a MAX above 0, such as read,write=100/1m or write=1/5s/account.");
        }
        List<String> kinds = Stream.of(form.group(1).split(",", -1))
                .map(kind -> kind(kind.strip(), writes))
                .distinct()
                .toList();
        return new LimitRule(kinds, limit(form.group(2), form.group(3)), form.group(4) != null);
    }

    private static Limit limit(String max, String per) {
        return new Limit(Integer.parseInt(max), window(per.matches("[smhd]") ? "1" + per : per));
    }

    private static LimitRule rule(YamlValue line, Function<String, String> readKind) {
        line.require(line.isMapping(), "Write a limit as {for: [read], max: 60, per: 1m}.");
        line.withKeys("for", "max", "per", "each");
        List<String> kinds = line.get("for", "[read, write]").items().stream()
                .map(kind -> kind.parse(readKind))
                .distinct()
                .toList();
        line.require(!kinds.isEmpty(), "for is empty. Name read, write or one of the writes in it.");
        Limit limit = new Limit(
                line.get("max", "60").number(1, MOST), line.get("per", "1m").parse(LimitReader::window));
        return new LimitRule(
                kinds,
                limit,
                line.find("each").map(each -> each.oneOf(List.of("account"))).isPresent());
    }

    private static String kind(String text, Collection<String> writes) {
        List<String> known = Stream.concat(Stream.of(LimitRule.READ, LimitRule.WRITE), writes.stream())
                .toList();
        if (!known.contains(text)) {
            throw new IllegalArgumentException(Text.quoted(text)
                    + ", which is not read, write or a write of the profile. " + Spelling.advice(text, known));
        }
        return text;
    }

    private static Duration window(String text) {
        Duration per = Durations.parse(text);
        if (per.compareTo(Duration.ofSeconds(1)) < 0 || per.compareTo(Duration.ofDays(1)) > 0) {
            throw new IllegalArgumentException(Text.quoted(text) + ". Use a window from 1s to 1d.");
        }
        return per;
    }
}
