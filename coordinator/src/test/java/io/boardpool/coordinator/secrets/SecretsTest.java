package io.boardpool.coordinator.secrets;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.secrets.Secrets.Rule;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
    @AutoClose
    private final TestBoard pool = new TestBoard();

    private final TestBoard.Node node = pool.worker("worker");
    private final Secrets secrets = new Secrets(node.redis);

    @ParameterizedTest
    @CsvSource({
        "ALWAYS,board,10,true",
        "IF_ABSENT,mounted,30,false",
        "OVER_MOUNTED,mounted,10,true",
        "OVER_MOUNTED,board,30,false",
        "IF_OUTRANKS,board,30,true",
        "IF_OUTRANKS,board,20,false"
    })
    void aHeldSecretIsReplacedOnlyAsTheRuleAllows(Rule rule, String heldSource, long sinceMs, boolean replaced) {
        Secret held = new Secret("ann", "held", heldSource, 20);
        Secret offered = new Secret("ann", "offered", "replaced", sinceMs);
        assertThat(secrets.put(List.of(held), rule)).isEmpty();
        String revision = node.membership.beat().secretsRevision();

        assertThat(secrets.put(List.of(offered), rule)).isEqualTo(replaced ? List.of() : List.of("ann"));
        assertThat(secrets.all()).containsExactly(replaced ? offered : held);
        assertThat(node.membership.beat().secretsRevision().equals(revision)).isNotEqualTo(replaced);
    }

    @Test
    void aRestoredSecretIsStoredExactlyIfItOutranksTheHeldOne() {
        List<String> sources = List.of("board", "caller", "replaced", "imported", "mounted");
        for (String heldSource : sources) {
            for (String source : sources) {
                for (long sinceMs : List.of(10L, 20L, 30L)) {
                    Secret held = new Secret("ann", "held", heldSource, 20);
                    Secret offered = new Secret("ann", "offered", source, sinceMs);
                    secrets.put(List.of(held), Rule.ALWAYS);
                    secrets.put(List.of(offered), Rule.IF_OUTRANKS);
                    assertThat(secrets.all().get(0).value())
                            .as("%s of %d against %s", source, sinceMs, heldSource)
                            .isEqualTo(offered.outranks(held) ? "offered" : "held");
                }
            }
        }
    }

    @Test
    void workersThatRaceLeaveTheSecretThatOutranksAll() {
        List<Secrets> workers = List.of(secrets, new Secrets(pool.worker("other").redis));
        List<String> agents = IntStream.range(0, 50).mapToObj(n -> "agent-" + n).toList();
        secrets.put(issuedTo(agents, 1), Rule.ALWAYS);

        List<CompletableFuture<List<String>>> puts = IntStream.of(9, 2, 8, 3, 7, 4)
                .mapToObj(sinceMs -> CompletableFuture.supplyAsync(
                        () -> workers.get(sinceMs % 2).put(issuedTo(agents, sinceMs), Rule.IF_OUTRANKS),
                        task -> new Thread(task).start()))
                .toList();
        puts.forEach(CompletableFuture::join);

        assertThat(secrets.all()).containsExactlyInAnyOrderElementsOf(issuedTo(agents, 9));
    }

    @Test
    void aSecretWrittenByHandCountsAsImportedLongAgo() {
        pool.set(Key.SECRETS, Map.of("ann", "by hand"));
        assertThat(secrets.put(List.of(new Secret("ann", "later", "imported", 20)), Rule.IF_OUTRANKS))
                .containsExactly("ann");
        assertThat(secrets.all()).containsExactly(new Secret("ann", "by hand", "imported", 1));
    }

    @Test
    void theSameSecretAgainChangesNothing() {
        Secret held = new Secret("ann", "hunter2", "board", 20);
        secrets.put(List.of(held), Rule.ALWAYS);
        assertThat(secrets.put(List.of(new Secret("ann", "hunter2", "mounted", 0)), Rule.IF_ABSENT))
                .isEmpty();
        assertThat(secrets.all()).containsExactly(held);
        assertThat(held.toString()).doesNotContain("hunter2");
    }

    private static List<Secret> issuedTo(List<String> agents, int sinceMs) {
        return agents.stream()
                .map(agent -> new Secret(agent, "of " + sinceMs, "board", sinceMs))
                .toList();
    }
}
