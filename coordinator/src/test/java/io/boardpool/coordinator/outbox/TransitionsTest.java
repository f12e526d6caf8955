package io.boardpool.coordinator.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.TestRules;
import io.boardpool.coordinator.agents.Fleet;
import io.boardpool.coordinator.membership.Checkpoint;
import io.boardpool.coordinator.outbox.AttemptResult.Kind;
import io.boardpool.coordinator.outbox.CheckedPost.Mark;
import io.boardpool.coordinator.outbox.PostsInDoubt.Finding;
import io.boardpool.coordinator.redis.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs every script on a post in every state, and compares what happens with the table in the package's description. */
class TransitionsTest {
    private static final Path TABLE = Path.of("src/main/java/io/boardpool/coordinator/outbox/package-info.java");
    private static final Map<Mark, String> ONCE = Map.of(Mark.ONCE, "once");

    private record Transition(String from, String to, String script) {}

    private record Row(List<String> from, List<String> to, String script) {
        boolean covers(Transition seen) {
            return (from.contains(seen.from()) || from.contains("any"))
                    && to.contains(seen.to())
                    && script.equals(seen.script());
        }
    }

    private record Action(String script, Runnable run) {}

    @AutoClose
    private final TestBoard pool = new TestBoard();

    private final OutboxSteps steps = new OutboxSteps(pool);
    private String id;
    private Optional<SendAttempt> attempt;

    @Test
    void theScriptsMakeTheTransitionsOfTheTableAndNoOthers() throws IOException {
        Set<Transition> seen = new HashSet<>();
        for (List<Runnable> history : histories()) {
            for (Runnable circumstance : circumstances()) {
                for (Action action : actions()) {
                    beginAgain();
                    history.forEach(Runnable::run);
                    circumstance.run();
                    String from = state();
                    action.run().run();
                    seen.add(new Transition(from, state(), action.script()));
                }
            }
        }
        seen.removeIf(transition -> transition.from().equals(transition.to()));

        List<Row> table = table();
        assertThat(seen)
                .filteredOn(transition -> table.stream().noneMatch(row -> row.covers(transition)))
                .as("transitions that the table lacks")
                .isEmpty();
        assertThat(table)
                .filteredOn(row -> seen.stream().noneMatch(row::covers))
                .as("rows that no script made")
                .isEmpty();
    }

    private List<List<Runnable>> histories() {
        Runnable submit = () -> id = steps.submit("ann");
        Runnable admit = this::admit;
        Runnable review = () -> pool.fleet = TestRules.fleet("ann", "review");
        Runnable claim = () -> attempt = Optional.of(steps.claim());
        Runnable rival = () -> steps.post("bob", "text", ONCE);
        Runnable absent = () -> steps.readBack(Finding.ABSENT);
        Runnable passDeadline = () -> steps.passDeadline(attempt.orElseThrow());
        return List.of(
                List.of(submit),
                List.of(rival, submit),
                List.of(submit, steps::beginEpoch),
                List.of(submit, admit),
                List.of(submit, review, admit),
                List.of(submit, review, admit, rival),
                List.of(submit, review, admit, steps::beginEpoch),
                List.of(submit, admit, claim),
                List.of(submit, admit, claim, report(Kind.DOUBT)),
                List.of(submit, admit, claim, report(Kind.DOUBT), absent),
                List.of(submit, admit, claim, report(Kind.DOUBT), absent, this::cancel),
                List.of(submit, admit, claim, report(Kind.DOUBT), this::cancel),
                List.of(submit, admit, claim, report(Kind.DOUBT), () -> steps.readBack(Finding.INCONCLUSIVE)),
                List.of(submit, admit, claim, report(Kind.RETRY), claim, report(Kind.RETRY), claim, report(Kind.DOUBT)),
                List.of(submit, admitWith(OnDoubt.ASK), claim),
                List.of(submit, admitWith(OnDoubt.ASK), claim, passDeadline),
                List.of(submit, admitWith(OnDoubt.RESEND), claim),
                List.of(submit, admitWith(OnDoubt.RESEND), claim, report(Kind.DOUBT)),
                List.of(submit, admit, claim, report(Kind.SENT)),
                List.of(submit, admit, claim, report(Kind.FAILED)),
                List.of(submit, admit, claim, report(Kind.FAILED), rival));
    }

    private List<Runnable> circumstances() {
        return List.of(
                () -> {},
                () -> pool.set(Key.MUTED, Map.of("ann", "for a test")),
                () -> pool.clock.advance(OutboxSteps.DAY));
    }

    private List<Action> actions() {
        List<Action> actions = new ArrayList<>(List.of(
                new Action("admit", this::admit),
                new Action(
                        "admit",
                        () -> steps.inbox.reject(
                                new Inbox.Entry(id, Map.of(), "", true, Map.of()), "ann", "malformed")),
                new Action("claim", steps::tryClaim),
                new Action("join", steps::beginEpoch),
                new Action("cancel", this::cancel),
                new Action("retry", () -> steps.outbox.retry(id)),
                new Action("approve", () -> steps.outbox.approve(id)),
                new Action("retry", () -> order(steps.submit("operator"), "retry", id)),
                new Action("cancel", () -> order(steps.submit("operator"), "cancel", id)),
                new Action("approve", () -> order(steps.submit("operator"), "approve", id)),
                new Action("order", () -> order(id, "retry", "no post"))));
        Stream.of(Kind.values()).forEach(kind -> actions.add(new Action("record", report(kind))));
        Stream.of(Finding.values())
                .forEach(finding -> actions.add(new Action("resolve", () -> steps.readBack(finding))));
        return actions;
    }

    private void beginAgain() {
        pool.loseData();
        pool.fleet = Fleet.NONE;
        // Tells the new inbox the test's time.
        pool.clock.advance(Duration.ZERO);
        steps.node.join(Checkpoint.NONE);
        steps.publishRules();
        attempt = Optional.empty();
    }

    private void admit() {
        steps.inbox.admit(id, OutboxSteps.admission("ann", "text", OutboxSteps.DAY, ONCE), steps.bounds);
    }

    private Runnable admitWith(OnDoubt onDoubt) {
        return () -> steps.admit(id, OutboxSteps.admission("ann", onDoubt));
    }

    private void cancel() {
        steps.outbox.cancel(id, "for a test");
    }

    private void order(String entry, String order, String post) {
        steps.inbox.carryOut(new Inbox.Entry(entry, Map.of(order, post), "", true, Map.of()));
    }

    private Runnable report(Kind kind) {
        return () -> attempt.ifPresent(latest -> steps.report(latest, kind));
    }

    private String state() {
        StoredPost post = steps.find(id);
        return post.admitted() ? post.result().state().word() : "inbox";
    }

    private static List<Row> table() throws IOException {
        return Files.readAllLines(TABLE).stream()
                .map(line -> line.replaceFirst("^ \\* ", "")
                        .replace("stopped", "cancelled rejected expired")
                        .split(" *\\| *", -1))
                .filter(cells -> cells.length == 4)
                .skip(1)
                .map(cells -> new Row(List.of(cells[0].split(" ")), List.of(cells[1].split(" ")), cells[2]))
                .toList();
    }
}
