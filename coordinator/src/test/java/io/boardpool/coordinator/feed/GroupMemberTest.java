package io.boardpool.coordinator.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Position;
import io.boardpool.coordinator.TestBoard;
import io.boardpool.coordinator.redis.Key;
import io.lettuce.core.Range;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class GroupMemberTest {
    private static final Duration LEASE = Duration.ofMinutes(1);

    @AutoClose
    private final TestBoard board = new TestBoard();

    private final TestLeader leader = new TestLeader(board);
    private final Position start = leader.baseline();
    private final String changes = board.key(Key.CHANGES);
    private final String members = board.key(Key.MEMBERS) + "g";
    private final String aside = board.key(Key.ASIDE) + "g";
    private final GroupMember ann = member("g", start);
    private final GroupMember bob = member("g", start);

    @Test
    void aNewGroupStartsAtItsPositionAndAnOldOneWhereItWas() {
        Position listed = leader.add("history");
        leader.add("a");
        assertThat(drain(member("g", listed))).containsExactly("a");

        Position later = leader.add("b");
        assertThat(drain(member("g", later))).containsExactly("b");
    }

    @Test
    void membersShareTheChangesWithoutAGapAndEachGroupGetsAll() {
        leader.add("a", "b", "c");
        GroupTask.Event first = (GroupTask.Event) ann.take();
        assertThat(word(bob.take())).isEqualTo("b");
        ann.done(first);

        assertThat(drain(ann)).containsExactly("c");
        assertThat(drain(member("other", start))).containsExactly("a", "b", "c");
    }

    @Test
    void repeatedCallsLoseNothingAndCountOnce() {
        leader.add("a", "b");
        GroupTask.Event event = (GroupTask.Event) ann.take();
        assertThat((GroupTask.Event) ann.take())
                .extracting(
                        GroupTask.Event::entry,
                        GroupTask.Event::attempt,
                        GroupTask.Event::setAside,
                        again -> again.change().get())
                .containsExactly(
                        event.entry(),
                        event.attempt(),
                        event.setAside(),
                        event.change().get());

        ann.failed(event, "no");
        ann.failed(event, "no");
        assertThat(((GroupTask.Event) ann.take()).attempt()).isEqualTo(2);
    }

    @Test
    void onlyADeadMembersEntryIsTakenOver() {
        leader.add("a");
        GroupTask.Event event = (GroupTask.Event) ann.take();
        assertThat(drain(bob)).isEmpty();

        letLeasesRunOut();
        assertThat(word(bob.take())).isEqualTo("a");
        ann.failed(event, "too late");
        assertThat(drain(ann)).isEmpty();
        assertThat(drain(bob)).containsExactly("a");
    }

    @Test
    void aLeavingMemberHandsOnItsEntryAtOnce() {
        leader.add("a");
        ann.take();
        ann.leave();
        assertThat(drain(bob)).containsExactly("a");

        bob.leave();
        assertThat(board.commands().xinfoConsumers(changes, "g")).isEmpty();
        assertThat(board.commands().zcard(members)).isZero();
    }

    @Test
    void deadMembersDoNotPileUp() {
        for (int n = 0; n < 5; n++) {
            leader.add("t" + n);
            drain(member("g", start));
        }
        member("g", start).take();
        letLeasesRunOut();
        ann.take();

        assertThat(board.commands().xinfoConsumers(changes, "g")).isEmpty();
        assertThat(board.commands().zcard(members)).isOne();
    }

    @Test
    void anEntryThatKillsItsMembersIsSetAsideOnceAndToldUntilHeard() {
        leader.add("poison", "b");
        for (int n = 0; n < GroupMember.ATTEMPTS; n++) {
            assertThat(word(member("g", start).take())).isEqualTo("poison");
            letLeasesRunOut();
        }
        assertThat(word(ann.take())).isEqualTo("aside poison");
        letLeasesRunOut();

        assertThat(drain(bob)).containsExactly("aside poison", "b");
        assertThat(board.commands().xrange(aside, Range.unbounded()))
                .singleElement()
                .satisfies(entry -> assertThat(entry.getBody())
                        .containsEntry("id", "poison")
                        .containsEntry("reason", "its member died or left"));
    }

    @Test
    void whatIsSetAsideIsBounded() {
        IntStream.range(0, 1000).forEach(n -> board.commands().xadd(aside, Map.of("id", "old")));
        leader.add("a");
        for (int n = 0; n < GroupMember.ATTEMPTS; n++) {
            ann.failed((GroupTask.Event) ann.take(), "no");
        }
        assertThat(drain(ann)).containsExactly("aside a");
        assertThat(board.commands().xlen(aside)).isEqualTo(1000);
    }

    @Test
    void trimmedEntriesAreAGapEvenIfNoneFollows() {
        leader.add("a", "b");
        leader.trimTo(1);
        assertThat(drain(ann)).containsExactly("gap trimmed", "b");

        leader.add("c");
        leader.trimTo(0);
        assertThat(drain(ann)).containsExactly("gap trimmed");

        leader.add("d");
        assertThat(drain(ann)).containsExactly("d");
        leader.trimTo(0);
        assertThat(drain(ann)).isEmpty();
    }

    @Test
    void aPendingEntryWithoutABodyIsAGap() {
        leader.add("a", "b");
        GroupTask.Event event = (GroupTask.Event) ann.take();
        leader.trimTo(1);
        ann.failed(event, "no");
        letLeasesRunOut();

        assertThat(drain(bob)).containsExactly("gap trimmed", "b");
    }

    @Test
    void aGapHoldsTheGroupBackAndOutlivesItsMember() {
        leader.add("a", "b");
        leader.trimTo(1);
        assertThat(ann.take()).isEqualTo(new GroupTask.Missed(GroupTask.Missed.Cause.TRIMMED));
        bob.gapDone();
        assertThat(bob.take()).isEqualTo(new GroupTask.Blocked());

        letLeasesRunOut();
        assertThat(drain(bob)).containsExactly("gap trimmed", "b");
    }

    @Test
    void anotherEpochIsOneGapEvenIfItsBaselineWasTrimmed() {
        leader.add("old");
        leader.newEpoch();
        leader.baseline();
        leader.add("new");
        assertThat(drain(ann)).containsExactly("old", "gap baseline", "new");

        leader.trimTo(1);
        assertThat(drain(member("late", start))).containsExactly("gap baseline", "new");
    }

    @Test
    void aVanishedGroupGoesOnWhereItWas() {
        leader.add("a");
        drain(ann);
        board.commands().xgroupDestroy(changes, "g");
        leader.add("b");

        assertThat(drain(bob)).containsExactly("gap reset", "b");
        assertThat(drain(ann)).isEmpty();
    }

    @Test
    void aVanishedStreamIsAGap() {
        leader.add("a");
        GroupTask.Event event = (GroupTask.Event) ann.take();
        board.delete(Key.CHANGES);
        ann.failed(event, "no");
        assertThat(drain(ann)).containsExactly("gap reset");

        board.clock.advance(Duration.ofSeconds(1));
        leader.add("b");
        assertThat(drain(ann)).containsExactly("b");
    }

    @Test
    void afterDataLossTheGapWaitsForItemsToList() {
        drain(ann);
        board.loseData();
        assertThat(ann.take()).isEqualTo(new GroupTask.Blocked());

        leader.newEpoch();
        leader.baseline();
        leader.add("a");
        assertThat(drain(ann)).containsExactly("gap baseline", "a");
    }

    @Test
    void aLossIsToldEvenIfANewMemberCreatesTheGroupAgain() {
        drain(ann);
        drain(bob);
        board.loseData();
        leader.newEpoch();
        assertThat(drain(member("g", leader.baseline()))).isEmpty();

        assertThat(drain(ann)).containsExactly("gap reset");
        assertThat(drain(bob)).isEmpty();
    }

    @Test
    void anOperatorCanRewindAGroup() {
        Position first = leader.add("a");
        leader.add("b");
        drain(ann);
        board.commands().xgroupSetid(StreamOffset.from(changes, first.streamId()), "g");

        assertThat(drain(ann)).containsExactly("b");
    }

    @Test
    void anEntryThatIsNoEventIsPassedOver() {
        board.commands().xadd(changes, Map.of("path", "/thread"));
        leader.add("a");
        assertThat(ann.take()).isEqualTo(new GroupTask.Idle());
        assertThat(drain(ann)).containsExactly("a");
    }

    private GroupMember member(String group, Position from) {
        return new GroupMember(leader.node().redis, group, from, LEASE);
    }

    private void letLeasesRunOut() {
        board.clock.advance(LEASE);
    }

    private static List<String> drain(GroupMember member) {
        List<String> told = new ArrayList<>();
        for (GroupTask work = member.take();
                !(work instanceof GroupTask.Idle) && told.size() < 20;
                work = member.take()) {
            told.add(word(work));
            if (work instanceof GroupTask.Event event) {
                member.done(event);
            } else {
                member.gapDone();
            }
        }
        return told;
    }

    private static String word(GroupTask work) {
        if (work instanceof GroupTask.Event event) {
            return (event.setAside() ? "aside " : "")
                    + event.change().get().item().id();
        }
        return work instanceof GroupTask.Missed missed
                ? "gap " + missed.cause().name().toLowerCase(Locale.ROOT)
                : work.toString();
    }
}
