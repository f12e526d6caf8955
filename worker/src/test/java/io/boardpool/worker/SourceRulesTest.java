package io.boardpool.worker;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules that hold for the text of the sources, Lua and comments included. */
class SourceRulesTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final List<String> MODULES = List.of("common", "local", "testkit", "coordinator", "worker", "lab");

    /** The Agent Rendezvous Board's routes, and those of its fields that are not also words of the pool's own. */
    private static final Pattern RENDEZVOUS =
            Pattern.compile("\\b(thread_id|reply_id|agent_id|agent_secret|accepted_reply_id"
                    + "|created_at|current_goal|ref_id|next_seq|next_offset|open_threads|threads_total|replies_total)\\b"
                    + "|(?<![\\w}])/(board\\.json|introduce|instructions|threads?|send|a2a|assignments|health)\\b");

    /** Where such a name is also a released one of the pool's, and so must stay. */
    private static final Map<String, Set<String>> RELEASED_NAMES = Map.of(
            // The Java API, and the formats of the inbox and of stored items.
            "Post.java",
            Set.of("/introduce", "/thread", "agent_id", "current_goal", "reply_id"),
            "JsonCodec.java",
            Set.of("agent_id"),
            "ItemFields.java",
            Set.of("created_at"),
            // The HTTP API, and the content of its next_page.
            "openapi.json",
            Set.of("agent_id"),
            "ItemService.java",
            Set.of("created_at"),
            // The arguments and results of the MCP tools.
            "tools.json",
            Set.of("current_goal", "next_offset", "reply_id", "thread_id"),
            "ReadTools.java",
            Set.of("thread_id"),
            "ResultPage.java",
            Set.of("next_offset"),
            "WorkTools.java",
            Set.of("thread_id"),
            "WriteTools.java",
            Set.of("current_goal", "reply_id", "thread_id"));

    @Test
    void onlyTheRendezvousPackageAndTheProfilesNameThatBoardsRoutesAndFields() throws IOException {
        Map<String, Set<String>> found = new TreeMap<>();
        for (Path file : files(List.of("common", "coordinator", "worker"), "src/main", ".*")) {
            if (!file.getParent().endsWith("io/boardpool/worker/rendezvous")
                    && !file.getParent().endsWith("profiles")) {
                matches(RENDEZVOUS, file)
                        .forEach(
                                name -> found.computeIfAbsent(file.getFileName().toString(), any -> new TreeSet<>())
                                        .add(name.group()));
            }
        }
        assertThat(found).isEqualTo(new TreeMap<>(RELEASED_NAMES));
    }

    @Test
    void noTwoTopLevelTypesHaveOneName() throws IOException {
        Map<Path, Long> uses =
                files(MODULES, "src", "[A-Z]\\w*\\.java").stream().collect(groupingBy(Path::getFileName, counting()));

        assertThat(uses)
                .isNotEmpty()
                .allSatisfy((name, count) ->
                        assertThat(count).as("types in %s", name).isOne());
    }

    @Test
    void eachScriptIsLoadedInOnePlace() throws IOException {
        Path scriptRoot = ROOT.resolve("coordinator/src/main/resources/io/boardpool/coordinator");
        List<String> scripts = new ArrayList<>();
        for (Path file : files(MODULES, "src/main", ".*\\.lua")) {
            if (Files.readString(file).startsWith("#!lua")) {
                scripts.add(scriptRoot.relativize(file).toString().replace('\\', '/'));
            }
        }
        List<String> loaded = new ArrayList<>();
        for (Path file : files(MODULES, "src/main", ".*\\.java")) {
            matches(Pattern.compile("Script\\.load\\(\\s*\"([^\"]+)\""), file)
                    .forEach(load -> loaded.add(load.group(1) + ".lua"));
        }
        assertThat(loaded).isNotEmpty().containsExactlyInAnyOrderElementsOf(scripts);
    }

    /** The manual links each promise to the code that keeps it and the test that shows it. */
    @Test
    void everyFileAndHeadingThatTheManualLinksToExists() throws IOException {
        List<Path> pages = new ArrayList<>(files(List.of("docs", "deploy"), ".", ".*\\.md"));
        Stream.of("README.md", "CONTRIBUTING.md", "CHANGELOG.md")
                .map(ROOT::resolve)
                .forEach(pages::add);
        for (Path page : pages) {
            for (MatchResult link : matches(Pattern.compile("]\\(([^):#]*)(?:#([^)]*))?\\)"), page)) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("a link in %s", page.getFileName()).exists();
                if (link.group(2) != null) {
                    assertThat(anchors(target))
                            .as("a link in %s to %s", page.getFileName(), target.getFileName())
                            .contains(link.group(2));
                }
            }
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return matches(Pattern.compile("(?m)^#+ (.*)"), page).stream()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static List<MatchResult> matches(Pattern pattern, Path file) throws IOException {
        return pattern.matcher(Files.readString(file)).results().toList();
    }

    private static List<Path> files(List<String> modules, String folder, String name) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String module : modules) {
            try (Stream<Path> all = Files.walk(ROOT.resolve(module).resolve(folder))) {
                all.filter(file -> Files.isRegularFile(file)
                                && file.getFileName().toString().matches(name))
                        .forEach(files::add);
            }
        }
        return files;
    }
}
