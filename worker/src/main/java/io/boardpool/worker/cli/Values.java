package io.boardpool.worker.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.boardpool.common.Priority;
import io.boardpool.common.internal.Durations;
import io.boardpool.common.internal.JsonCodec;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.redis.RedisAddress;
import io.boardpool.worker.api.HttpSettings;
import io.boardpool.worker.board.BoardUrl;
import io.boardpool.worker.config.Schema;
import io.boardpool.worker.poll.ProbeMode;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of flags. Each message is written to follow "--flag is ". */
final class Values {
    private static final Pattern ADDRESS = Pattern.compile("(?:\\[(.+)]|([^:\\s]+)):([0-9]{1,5})");
    private static final Pattern SIZE = Pattern.compile("([0-9]{1,10})(B|KiB|MiB|GiB)", Pattern.CASE_INSENSITIVE);

    /** A range of durations, or a single one. */
    record Interval(Duration least, Duration most) {}

    /** A number of bytes. */
    record Size(int bytes) {}

    private static final Map<Class<?>, Function<String, ?>> PARSERS = Map.ofEntries(
            parser(Duration.class, Durations::parse),
            parser(Interval.class, Values::interval),
            parser(Size.class, Values::size),
            parser(InetSocketAddress.class, Values::address),
            parser(BoardUrl.class, BoardUrl::parse),
            parser(RedisAddress.class, RedisAddress::parse),
            parser(Priority.class, JsonCodec::priority),
            parser(int.class, Values::wholeNumber),
            parser(Integer.class, Values::wholeNumber),
            parser(HttpSettings.Anonymous.class, text -> oneOf(HttpSettings.Anonymous.values(), text)),
            parser(RunCommand.LogFormat.class, text -> oneOf(RunCommand.LogFormat.values(), text)),
            parser(Schema.class, text -> oneOf(Schema.values(), text)),
            parser(ProbeMode.class, text -> oneOf(ProbeMode.values(), text)),
            parser(RunOptions.ColdStart.class, text -> oneOf(RunOptions.ColdStart.values(), text)));

    private Values() {}

    static void register(CommandLine commands) {
        PARSERS.keySet().forEach(type -> register(commands, type));
    }

    /** Text stays as it is. */
    static Object parse(Class<?> type, String text) {
        return type == String.class ? text : requireNonNull(PARSERS.get(type)).apply(text);
    }

    private static <T> Map.Entry<Class<?>, Function<String, ?>> parser(Class<T> type, Function<String, T> parse) {
        return Map.entry(type, parse);
    }

    @SuppressWarnings("unchecked") // Each parser gives its type, and Class.cast cannot give an int.
    private static <T> void register(CommandLine commands, Class<T> type) {
        commands.registerConverter(type, text -> {
            try {
                return (T) parse(type, text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(String.valueOf(e.getMessage()));
            }
        });
    }

    private static int wholeNumber(String text) {
        if (!text.strip().matches("-?[0-9]{1,9}")) {
            throw new IllegalArgumentException(Text.quoted(text) + ". Use a whole number of at most nine digits.");
        }
        return Integer.parseInt(text.strip());
    }

    private static <E extends Enum<E>> E oneOf(E[] choices, String text) {
        String words = Stream.of(choices)
                .map(choice -> choice.name().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(", "));
        return Stream.of(choices)
                .filter(choice -> choice.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(Text.quoted(text) + ". Use one of " + words + "."));
    }

    private static Interval interval(String text) {
        String[] ends = text.split("-", 2);
        Interval interval = new Interval(Durations.parse(ends[0]), Durations.parse(ends[ends.length - 1]));
        if (interval.least().isZero() || interval.least().compareTo(interval.most()) > 0) {
            throw new IllegalArgumentException(
                    Text.quoted(text) + ". Start above zero and put the shorter first, as in 5m-15m.");
        }
        return interval;
    }

    private static Size size(String text) {
        Matcher size = SIZE.matcher(text.strip());
        if (size.matches()) {
            int shift = 10 * "bkmg".indexOf(Character.toLowerCase(size.group(2).charAt(0)));
            long count = Long.parseLong(size.group(1));
            if (count > 0 && count <= (1L << 30) >> shift) {
                return new Size((int) (count << shift));
            }
        }
        throw new IllegalArgumentException(
                Text.quoted(text) + ". Use a size from 1B to 1GiB, such as 512KiB or 64MiB.");
    }

    private static InetSocketAddress address(String text) {
        Matcher form = ADDRESS.matcher(text.strip());
        if (!form.matches() || Integer.parseInt(form.group(3)) > 65535) {
            throw new IllegalArgumentException(Text.quoted(text) + ". Use HOST:PORT, such as 127.0.0.1:8080.");
        }
        InetSocketAddress address = new InetSocketAddress(
                requireNonNullElse(form.group(1), form.group(2)), Integer.parseInt(form.group(3)));
        if (address.isUnresolved()) {
            throw new IllegalArgumentException(
                    Text.quoted(text) + ", whose host is unknown. Use an address of this machine.");
        }
        return address;
    }
}
