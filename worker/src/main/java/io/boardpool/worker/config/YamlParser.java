package io.boardpool.worker.config;

import io.boardpool.common.internal.Text;
import io.boardpool.worker.config.YamlValue.Mapping;
import io.boardpool.worker.config.YamlValue.Scalar;
import io.boardpool.worker.config.YamlValue.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** Builds {@link YamlValue}s from the parser's events, since a loaded tree has lost its lines and its spelling. */
final class YamlParser {
    private static final int MOST_CHARACTERS = 1 << 20;
    private static final int MOST_VALUES = 100_000;
    private static final int MOST_DEPTH = 50;
    private static final String MERGE = "<<";

    /** How much a value holds once its aliases are written out. */
    private record Extent(int values, int characters, int depth) {}

    private record Anchored(YamlValue value, Extent extent) {}

    private final String file;
    private final Parser events;
    private final Map<String, Anchored> anchors = new HashMap<>();
    private int values;
    private int characters;
    private int deepest;

    private YamlParser(String file, String text) {
        LoadSettings settings =
                LoadSettings.builder().setBufferSize(text.length() + 1).build();
        this.file = file;
        this.events = new ParserImpl(settings, new StreamReader(settings, text));
    }

    /** Messages call the whole file by {@code what}, such as "the profile". */
    static YamlValue parse(String file, String what, String text) {
        if (text.length() > MOST_CHARACTERS) {
            throw new ConfigException(file, 1, "The file is larger than 1 MiB. Is it the right one?");
        }
        try {
            return new YamlParser(file, YamlSyntax.indentedWithSpaces(file, text)).document(what);
        } catch (YamlEngineException e) {
            throw YamlSyntax.explain(file, text, e);
        }
    }

    private YamlValue document(String what) {
        YamlValue root = new YamlValue(file, 1, what, new Scalar("", true));
        while (events.hasNext()) {
            if (events.next().getEventId() == Event.ID.DocumentStart) {
                YamlValue next = value(what, 0);
                next.require(root.isNull() || next.isNull(), "A second document starts here. Remove the --- above.");
                root = next.isNull() ? root : next;
            }
        }
        root.require(!root.isNull(), "The file is empty. Write " + what + " into it.");
        return root;
    }

    private YamlValue value(String key, int depth) {
        NodeEvent event = (NodeEvent) events.next();
        int line = event.getStartMark().orElseThrow().getLine() + 1;
        if (event instanceof AliasEvent alias) {
            return aliased(alias.getAlias().getValue(), line, depth).at(line, key);
        }
        Extent before = new Extent(values, characters, deepest);
        deepest = 0;
        count(
                new Extent(
                        1,
                        event instanceof ScalarEvent scalar ? scalar.getValue().length() : 0,
                        depth),
                line);
        YamlValue value = new YamlValue(file, line, key, content(event, line, key, depth));
        Extent extent = new Extent(values - before.values(), characters - before.characters(), deepest - depth);
        event.getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), new Anchored(value, extent)));
        deepest = Math.max(deepest, before.depth());
        return value;
    }

    private YamlValue.Content content(NodeEvent event, int line, String key, int depth) {
        if (event instanceof ScalarEvent scalar) {
            String tag = scalar.getTag().orElse("");
            if (tag.startsWith("!")) {
                throw new ConfigException(
                        file, line, "YAML reads " + Text.quoted(tag) + " as a tag. Put the value in quotes.");
            }
            if (scalar.isPlain() && scalar.getValue().matches("(?s)[“„‘].*[”“’]")) {
                throw new ConfigException(file, line, "This value is in curly quotes. Use straight ones.");
            }
            return new Scalar(scalar.getValue(), scalar.isPlain() && !tag.endsWith(":str"));
        }
        return event.getEventId() == Event.ID.SequenceStart ? sequence(key, depth + 1) : mapping(depth + 1);
    }

    private Sequence sequence(String key, int depth) {
        List<YamlValue> items = new ArrayList<>();
        while (!events.checkEvent(Event.ID.SequenceEnd)) {
            items.add(value(key, depth));
        }
        events.next();
        return new Sequence(items);
    }

    private Mapping mapping(int depth) {
        Map<String, YamlValue> entries = new LinkedHashMap<>();
        Map<String, Integer> lines = new HashMap<>();
        while (!events.checkEvent(Event.ID.MappingEnd)) {
            int line = events.peekEvent().getStartMark().orElseThrow().getLine() + 1;
            YamlValue key = value("A key", depth);
            key.require(key.isScalar(), "A key must be a plain name. Put a value with braces in quotes: \"{name}\".");
            String name = key.text();
            YamlValue value = value(name, depth).at(line, name);
            if (name.equals(MERGE)) {
                value.items().forEach(merged -> merged.entries().forEach(entries::putIfAbsent));
                continue;
            }
            Integer first = lines.put(name, line);
            key.require(first == null, Text.quoted(name) + " is repeated from line " + first + ". Keep only one.");
            entries.put(name, value);
        }
        events.next();
        return new Mapping(entries);
    }

    private YamlValue aliased(String name, int line, int depth) {
        Anchored anchored = anchors.get(name);
        if (anchored == null) {
            throw new ConfigException(
                    file,
                    line,
                    "The alias *" + name + " has no anchor. Put &" + name + " on a value that ends above it.");
        }
        Extent extent = anchored.extent();
        count(new Extent(extent.values(), extent.characters(), depth + extent.depth()), line);
        return anchored.value();
    }

    private void count(Extent more, int line) {
        values += more.values();
        characters += more.characters();
        deepest = Math.max(deepest, more.depth());
        if (deepest > MOST_DEPTH) {
            throw new ConfigException(file, line, "Values are nested over " + MOST_DEPTH + " deep. Flatten them.");
        }
        if (values > MOST_VALUES || characters > 2 * MOST_CHARACTERS) {
            throw new ConfigException(
                    file,
                    line,
                    "The file holds too much once its aliases are written out. Use fewer values or aliases.");
        }
    }
}
