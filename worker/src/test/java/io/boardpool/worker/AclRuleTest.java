package io.boardpool.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Holds the shipped ACL against the sources, and so also against paths that no other test takes. */
class AclRuleTest {
    private final List<String> rule = List.of(
            Files.readString(Path.of("../deploy/redis/boardpool.acl")).strip().split(" ", -1));

    AclRuleTest() throws IOException {}

    @Test
    void itAllowsEveryCommandOfEveryScript() throws IOException {
        // A command that is not a literal is looked up as "+null", and so fails the test too.
        Pattern call = Pattern.compile("redis\\.p?call\\((?:'(\\w+)'(?:, '(\\w+)')?)?(?!\\.\\.\\.)");
        int calls = 0;
        try (Stream<Path> files = Files.walk(Path.of("../coordinator/src/main/resources"))) {
            for (Path script : files.filter(Files::isRegularFile).toList()) {
                Matcher found = call.matcher(Files.readString(script).toLowerCase(Locale.ROOT));
                for (; found.find(); calls++) {
                    assertThat(rule)
                            .as("for %s", script)
                            .containsAnyOf("+" + found.group(1), "+" + found.group(1) + "|" + found.group(2));
                }
            }
        }
        assertThat(calls).isGreaterThan(100);
    }

    @Test
    @Tag("checker")
    void itAllowsEveryCommandThatJavaCallsItself() {
        List<JavaAccess<?>> calls = new ClassFileImporter()
                        .withImportOption(
                                location -> !location.contains("/test-classes") && !location.contains("testkit"))
                        .importPackages("io.boardpool")
                        .stream()
                        .flatMap(type -> type.getAccessesFromSelf().stream())
                        .filter(access -> access.getTargetOwner()
                                .getName()
                                .matches("io\\.lettuce\\.core\\.(cluster\\.)?api\\..*Commands"))
                        .toList();

        assertThat(calls).extracting(AclRuleTest::methodName).contains("evalsha", "info", "zrevrange");
        for (JavaAccess<?> call : calls) {
            // Lettuce names a method for its command, and then for a subcommand or an option: xinfoGroups,
            // zrangeWithScores.
            String[] words = methodName(call).split("(?=[A-Z])", -1);
            String subcommand = words.length > 1 ? words[1].toLowerCase(Locale.ROOT) : "";
            assertThat(rule).as(call.getDescription()).containsAnyOf("+" + words[0], "+" + words[0] + "|" + subcommand);
        }
    }

    /** For dispatch, which takes any command, it is the one that the calling method names. */
    private static String methodName(JavaAccess<?> call) {
        if (!call.getName().equals("dispatch")) {
            return call.getName();
        }
        return call.getOrigin().getFieldAccesses().stream()
                .filter(field -> field.getTargetOwner().isEquivalentTo(CommandType.class))
                .map(field -> field.getName().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(" and "));
    }

    @Test
    void itNamesNoPasswordAndGrantsNothingWholesale() {
        assertThat(rule).noneMatch(word -> word.matches("[>#].*|nopass|\\+@.*|all\\w+|[~&]\\*"));
    }
}
