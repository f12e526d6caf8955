package io.boardpool.worker.cli;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Stack;
import java.util.regex.Pattern;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Turns {@code post WRITE --NAME VALUE} into {@code post write WRITE --arg=NAME=VALUE}, since a write's arguments are
 * not known when the command line is parsed. A write that has a subcommand of its own keeps that, unless it is given a
 * flag that only a profile can explain, and a profile.
 */
final class WriteWords implements IParameterPreprocessor {
    static final String SUBCOMMAND = "write";

    private static final Pattern FLAG = Pattern.compile("--([A-Za-z_][A-Za-z0-9_]*)(=.*)?", Pattern.DOTALL);

    @Override
    @SuppressWarnings("JdkObsolete") // Picocli's signature.
    public boolean preprocess(Stack<String> stack, CommandSpec post, ArgSpec none, Map<String, Object> info) {
        List<String> words = new ArrayList<>(stack);
        Collections.reverse(words);
        List<String> flags = new ArrayList<>();
        List<String> positional = new ArrayList<>();
        Set<String> unknown = new HashSet<>();
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            String name = word.split("=", 2)[0];
            OptionSpec known = word.startsWith("-") ? post.optionsMap().get(name) : null;
            boolean takesNext =
                    !word.contains("=") && (known == null || known.arity().min() > 0);
            if (word.equals("--")) {
                positional.addAll(words.subList(i + 1, words.size()));
                break;
            } else if (!word.startsWith("-") || word.equals("-")) {
                positional.add(word);
            } else if ((known == null && !FLAG.matcher(word).matches()) || (takesNext && i + 1 == words.size())) {
                flags.add(word);
            } else {
                String whole = takesNext ? word + "=" + words.get(++i) : word;
                flags.add(known == null ? "--arg=" + whole.substring(2) : whole);
                if (known == null) {
                    unknown.add(name);
                }
            }
        }
        if (!positional.isEmpty() && isNamed(post, positional.get(0), unknown, flags)) {
            List<String> rewritten = new ArrayList<>(List.of(SUBCOMMAND));
            rewritten.addAll(flags);
            rewritten.add("--");
            rewritten.addAll(positional.subList(positional.get(0).equals(SUBCOMMAND) ? 1 : 0, positional.size()));
            Collections.reverse(rewritten);
            stack.clear();
            stack.addAll(rewritten);
        }
        return false;
    }

    private static boolean isNamed(CommandSpec post, String write, Set<String> unknown, List<String> flags) {
        if (write.equals(SUBCOMMAND) || !post.subcommands().containsKey(write)) {
            return true;
        }
        CommandSpec own = requireNonNull(post.subcommands().get(write)).getCommandSpec();
        return !own.optionsMap().keySet().containsAll(unknown)
                && flags.stream().anyMatch(flag -> flag.startsWith("--config=") || flag.startsWith("--profile="));
    }
}
