package io.boardpool.worker.config;

import io.boardpool.common.internal.Json;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Says in plain words why a text is not YAML. It quotes no line, since the file may be one with secrets. */
final class YamlSyntax {
    private static final Pattern ODD_INDENT = Pattern.compile("(?m)^ *+([\\t\\u00a0])[ \\t]*+[^#\\n]");
    private static final Pattern QUOTED = Pattern.compile("\"[^\"]*+\"|'[^']*+'| #.*");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\w++\\??}");

    private YamlSyntax() {}

    /**
     * The parser can take a line that is indented with anything else for the rest of the value above. JSON may have
     * tabs, though never inside its strings.
     */
    static String indentedWithSpaces(String file, String text) {
        if (text.contains("\t") && Json.readObject(text).isPresent()) {
            return text.replace('\t', ' ');
        }
        Matcher odd = ODD_INDENT.matcher(text);
        if (odd.find()) {
            String with = odd.group(1).equals("\t") ? "a tab" : "a no-break space";
            throw new ConfigException(
                    file, lineAt(text, odd.start()), "This line is indented with " + with + ". Use plain spaces.");
        }
        return text;
    }

    static ConfigException explain(String file, String text, YamlEngineException failure) {
        if (failure instanceof ReaderException bad) {
            return new ConfigException(
                    file,
                    lineAt(text, text.indexOf(bad.getCodePoint())),
                    String.format(
                            Locale.ROOT, "YAML does not allow the character U+%04X. Remove it.", bad.getCodePoint()));
        }
        if (!(failure instanceof MarkedYamlEngineException marked)) {
            return new ConfigException(file, 1, "This is not YAML. Is it the right file?");
        }
        List<String> lines = text.lines().toList();
        int at = Math.min(marked.getProblemMark().map(Mark::getLine).orElse(0), lines.size() - 1);
        int began = Math.min(marked.getContextMark().map(Mark::getLine).orElse(at), at);
        String context = String.valueOf(marked.getContext());
        String problem = String.valueOf(marked.getProblem());
        String bare = QUOTED.matcher(lines.get(at)).replaceAll("");
        if (problem.contains("TAB") || bare.contains("\t")) {
            return new ConfigException(
                    file, at + 1, "This line has a tab, which YAML does not allow here. Use spaces.");
        }
        if (bare.startsWith("```")) {
            return new ConfigException(file, at + 1, "This line is a fence of Markdown's. Remove it.");
        }
        for (int line : List.of(began, Math.max(at - 1, 0), at)) {
            if (lines.get(line).contains(":\u00a0")) {
                return new ConfigException(file, line + 1, "A no-break space follows the colon. Use a plain one.");
            }
        }
        if (problem.contains("escape")) {
            return new ConfigException(file, at + 1, "A backslash between double quotes must be written twice.");
        }
        if (context.contains("quoted scalar")) {
            return new ConfigException(file, began + 1, "A quote opens here and is not closed. Close it.");
        }
        if (context.contains("simple key")) {
            return new ConfigException(file, began + 1, "A key needs a colon and a space after it: 'key: value'.");
        }
        boolean inBraces = context.contains("flow");
        if (PLACEHOLDER.matcher(bare).find() && (inBraces ? began == at : bare.matches(".*: +\\{\\w+\\??}.*"))) {
            return new ConfigException(
                    file, at + 1, "A value with a placeholder needs quotes here, as in \"{title}\". Add them.");
        }
        if (inBraces) {
            return new ConfigException(
                    file,
                    began + 1,
                    "A bracket or a brace opens here, and a comma or its end is missing by line " + (at + 1)
                            + ". Add it, and put values that have , [ ] { } in quotes.");
        }
        String advice = problem.contains("cannot start any token")
                        || context.matches(".*(alias|anchor|block scalar|tag|directive).*")
                ? "A value starts with a character that is special in YAML. Put the value in quotes."
                : "This line does not fit those above it. Check its indentation, the colon of the key above, and that"
                        + " a value with ': ' in it has quotes.";
        return new ConfigException(file, at + 1, advice);
    }

    private static int lineAt(String text, int index) {
        return (int) text.substring(0, index + 1).lines().count();
    }
}
