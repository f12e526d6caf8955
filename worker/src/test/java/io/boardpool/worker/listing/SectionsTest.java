package io.boardpool.worker.listing;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.local.practice.Generation;
import io.boardpool.worker.cli.InJvmCommand;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.fixture.TestPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class SectionsTest {
    @AutoClose
    private final TestPool pool = TestPool.of(Generation.V0_3);

    private final ListService service = new ListService(pool);

    @Test
    void sectionsTakeTurnsPageByPageAndKeepTheirIdsApart() throws IOException {
        service.fill("/big", 30);
        service.fill("/small", 7).get(0).put("id", 5_000_000_001L);

        SteppedWorker worker = lead("big", "small").load();

        assertThat(service.takeRequests().subList(0, 4))
                .map(target -> target.split("\\?", -1)[0])
                .containsExactly("/big", "/small", "/big", "/small");
        assertThat(worker.items()).hasSize(37).extracting(Item::id).contains("big:5000000001", "small:5000000001");
        assertThat(worker.changes()).hasSize(1);
    }

    @Test
    void theThreadsCommandTellsAnEmptySectionFromAMisspeltOne() throws IOException {
        service.fill("/support", 2);
        service.list("/empty");
        lead("support", "empty").load();
        String threads = "threads --name " + pool.name + " --section ";

        assertThat(InJvmCommand.run(pool.server.uri(), threads + "support").output())
                .hasLineCount(3);
        assertThat(InJvmCommand.run(pool.server.uri(), threads + "empty").output())
                .contains("No thread matches.");
        InJvmCommand misspelt = InJvmCommand.run(pool.server.uri(), threads + "suport");
        assertThat(misspelt.exitCode()).isEqualTo(2);
        assertThat(misspelt.output()).contains("Did you mean support?");
    }

    @Test
    void aScanOfOneSectionRemovesNothingOfAnother() throws IOException {
        ObjectNode gone = service.fill("/a", 2).get(0);
        service.fill("/ab", 2);
        SteppedWorker worker = lead("a", "ab").load();

        service.list("/a").remove(gone);
        service.scan(worker);

        assertThat(worker.news()).containsExactly("removed threads a:" + gone.path("id"));
    }

    @Test
    void aSectionThatKeepsFailingHoldsUpNoOtherAndIsLoadedSilentlyLater() throws IOException {
        service.fill("/here", 2);
        SteppedWorker worker = lead("gone", "here");
        for (int attempt = 0; attempt < 3; attempt++) {
            ListService.settle(worker);
            pool.clock.advance(Duration.ofHours(5));
        }
        ObjectNode added = service.add("/here");
        service.readNews(worker);
        assertThat(worker.news()).containsExactly("added threads here:" + added.path("id"));
        assertThat(worker.summary().toString()).contains("gone: GET /gone: HTTP 404");

        service.fill("/gone", 2);
        service.scan(worker);

        assertThat(worker.changes())
                .extracting(Change::type)
                .containsExactly(ChangeType.BASELINE, ChangeType.ADDED, ChangeType.BASELINE);
        assertThat(worker.items()).hasSize(5);
    }

    @Test
    void aNewEpochKeepsTheSectionsLoadedSoThatNoChangeIsLost() throws IOException {
        service.fill("/a", 2);
        SteppedWorker worker = lead("a").load();
        worker.close();
        pool.redis().hset(pool.key(Key.META), "run_id", "another server");
        ObjectNode added = service.add("/a");

        SteppedWorker next = lead("a");
        pool.clock.advance(Duration.ofMinutes(10));
        ListService.settle(next);

        assertThat(next.news()).containsExactly("added threads a:" + added.path("id"));
    }

    @Test
    void aSectionThatLeavesTheConfigurationIsForgottenWithoutEvents() throws IOException {
        service.fill("/a", 2);
        service.fill("/b", 2);
        lead("a", "b").load().close();

        SteppedWorker worker = lead("a");
        service.scan(worker);
        assertThat(worker.items()).extracting(Item::section).containsExactly("a", "a");
        worker.close();

        SteppedWorker again = lead("a", "b");
        service.scan(again);
        assertThat(again.items()).hasSize(4);
        assertThat(again.news()).isEmpty();
    }

    private SteppedWorker lead(String... sections) throws IOException {
        Files.writeString(pool.directory().resolve("lists.yaml"), """
                profile: 1
                vars: [list]
                collections:
                  threads: {get: "/{list}", records: /items, paging: link, id: /id, text: /body, since: {param: since, at: /changed, as: iso}}
                """);
        String named =
                Stream.of(sections).map(name -> name + ": {list: " + name + "}").collect(Collectors.joining(", "));
        Path config = Files.writeString(
                pool.directory().resolve("pool.yaml"),
                "boards:\n  " + pool.name + ": {url: '" + pool.board.url() + "', profile: lists.yaml, sections: {"
                        + named + "}}\n");
        return pool.stepped("--config=" + config, "--probe=auto", "--probe-interval=2m")
                .lead();
    }
}
