package io.boardpool.worker.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.coordinator.secrets.Secrets;
import io.boardpool.coordinator.secrets.Secrets.Rule;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretMirrorTest {
    private static final Secret ISSUED = new Secret("ann", "issued", "board", 1000);

    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final Secrets secrets = new Secrets(pool.stepped().redis);

    @Test
    void everyWorkerMirrorsWhatOthersStoredAndTheNewestCopyIsRestored() {
        secrets.put(List.of(ISSUED), Rule.ALWAYS);
        boot("stopped-early");
        SecretMirror running = boot("running");
        secrets.put(List.of(new Secret("ann", "replacement", "replaced", 0)), Rule.ALWAYS);
        running.mirror(revision());

        pool.loseData();
        Stream.of("stopped-early", "running", "stopped-early").forEach(this::boot);
        assertThat(pool.hash(Key.SECRETS)).containsEntry("ann", "replacement");
    }

    @Test
    void aSecretThatReachedOnlyTheDiskIsSharedAtTheNextStart() {
        boot("one").saveToDisk(ISSUED);
        boot("one");
        assertThat(secrets.all()).containsExactly(ISSUED);
    }

    @Test
    void aSecretReachesTheDiskOnceItCanBeWritten() throws IOException {
        Path notADirectory = Files.createFile(pool.stateDirectory("one"));
        secrets.put(List.of(ISSUED), Rule.ALWAYS);
        SecretMirror secretMirror = boot("one");
        Files.delete(notADirectory);
        secretMirror.mirror(revision());

        pool.loseData();
        boot("one");
        assertThat(secrets.all()).containsExactly(ISSUED);
    }

    @Test
    void aMountedFileReplacesOnlyWhatAMountedFileGave() {
        secrets.put(List.of(ISSUED), Rule.ALWAYS);
        boot("one", mounted("ann", "first"), mounted("bob", "first"));
        boot("one", mounted("ann", "second"), mounted("bob", "second"));
        assertThat(pool.hash(Key.SECRETS)).isEqualTo(Map.of("ann", "issued", "bob", "second"));
    }

    @Test
    void aStaleMountedSecretDoesNotDisplaceAnIssuedOneAfterDataLoss() {
        secrets.put(List.of(ISSUED), Rule.ALWAYS);
        SecretMirror veteran = boot("veteran", mounted("ann", "stale"));
        pool.loseData();
        SecretMirror newcomer = boot("newcomer", mounted("ann", "stale"));
        veteran.mirror(revision());
        veteran.restore();
        assertThat(secrets.all()).containsExactly(ISSUED);

        newcomer.mirror(revision());
        pool.loseData();
        boot("newcomer");
        assertThat(secrets.all()).containsExactly(ISSUED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"board", "caller", "replaced", "imported"})
    void anOldExportImportedAfterDataLossDisplacesNothing(String source) {
        Secret held = new Secret("ann", "current", source, 1000);
        secrets.put(List.of(held), Rule.ALWAYS);
        boot("one");
        pool.loseData();
        secrets.put(List.of(new Secret("ann", "stale", "imported", 0)), Rule.IF_ABSENT);

        boot("one");
        assertThat(secrets.all()).containsExactly(held);
    }

    /** What a worker with that state directory does as it starts. */
    private SecretMirror boot(String directory, Secret... mounted) {
        SecretMirror secretMirror = new SecretMirror(
                secrets, new StateDirectory(pool.stateDirectory(directory), "pool", "board"), List.of(mounted));
        secretMirror.restore();
        secretMirror.mirror(revision());
        return secretMirror;
    }

    private String revision() {
        return "epoch/" + pool.redis().get(pool.key(Key.SECRETS_REVISION));
    }

    private static Secret mounted(String agent, String value) {
        return new Secret(agent, value, "mounted", 0);
    }
}
