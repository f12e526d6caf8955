package io.boardpool.lab.chaos.check;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static io.boardpool.lab.chaos.check.SampleHistory.FOUR;
import static io.boardpool.lab.chaos.check.SampleHistory.ONE;
import static io.boardpool.lab.chaos.check.SampleHistory.THREE;
import static io.boardpool.lab.chaos.check.SampleHistory.TWO;
import static io.boardpool.lab.chaos.check.SampleHistory.get;
import static io.boardpool.lab.chaos.check.SampleHistory.label;
import static io.boardpool.lab.chaos.check.SampleHistory.post;
import static io.boardpool.lab.chaos.check.SampleHistory.submission;
import static io.boardpool.lab.chaos.check.SampleHistory.version;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.boardpool.lab.chaos.check.BoardHistory.Break;
import io.boardpool.lab.chaos.check.BoardHistory.Entries;
import io.boardpool.lab.chaos.check.BoardHistory.Label;
import io.boardpool.lab.chaos.check.BoardHistory.Reservation;
import io.boardpool.lab.chaos.check.BoardHistory.Submission;
import io.boardpool.lab.chaos.check.BoardHistory.Verdict;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckerTest {
    private final SampleHistory sample = new SampleHistory();

    @Test
    void aCleanHistoryPassesAfterTheWayThroughItsFile(@TempDir Path directory) {
        sample.history().write(directory.resolve("history.json"));
        CheckReport report = Checker.check(History.read(directory.resolve("history.json")));
        assertThat(report.violations()).isEmpty();
        assertThat(report.text()).contains("4: 1 cancelled, 1 failed, 2 sent", "violations  0");
    }

    @Test
    @Tag("checker")
    void itSharesNoCodeWithThePool() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching("io\\.boardpool\\.(?!lab\\.chaos\\.check\\.).*")
                .check(new ClassFileImporter().importPackagesOf(Checker.class));
    }

    @Test
    void findsAGetOverTheLimit() {
        sample.hits.add(get(1999, Label.NONE));
        assertFinds("limit: 3 read in 1000 ms");
    }

    @Test
    void findsAPostOverTheLimit() {
        sample.hits.add(post(1400, THREE));
        assertFinds("limit: 3 write in 1000 ms");
    }

    @Test
    void allowsARequestOneWholeWindowLater() {
        sample.hits.add(get(2000, Label.NONE));
        assertPasses("0 requests over a window late");
    }

    @Test
    void excusesARequestOverAWindowAfterItsDeadline() {
        crowdAt(7000);
        sample.requests.add(SampleHistory.request(5499, "POST", 0, 1600));
        assertPasses("1 requests over a window late");
    }

    @Test
    void doesNotExcuseARequestWithinAWindowOfItsDeadline() {
        crowdAt(7000);
        sample.requests.add(SampleHistory.request(5500, "POST", 0, 1600));
        assertFinds("limit: 3 write in 1000 ms");
    }

    @Test
    void doesNotExcuseARequestByAPermitThatAnotherUsed() {
        sample.requests.add(SampleHistory.request(1290, "POST", 0, 500));
        crowdAt(7000);
        assertFinds("limit: 3 write in 1000 ms");
    }

    @Test
    void findsAPermitDuringAHold() {
        sample.requests.add(SampleHistory.request(2999, "GET", 200, 5));
        assertFinds("hold: w got a token at 2999");
    }

    @Test
    void allowsAPermitAfterAHoldOrForTheOtherMethod() {
        sample.requests.add(SampleHistory.request(3000, "GET", 200, 5));
        sample.requests.add(SampleHistory.request(2500, "POST", 200, 5));
        assertPasses("0 requests over a window late");
    }

    @Test
    void findsAHoleInSeq() {
        sample.changes.set(4, SampleHistory.event("b", 4, 2, "changed", SampleHistory.CLOSED));
        assertFinds("seq 4 follows seq 2");
    }

    @Test
    void findsEventsOutOfOrder() {
        Collections.swap(sample.changes, 3, 4);
        assertFinds("seq 2 follows seq 3");
    }

    @Test
    void findsAnEventOfADeposedLeader() {
        sample.changes.set(4, SampleHistory.event("b", 3, 1, "changed", SampleHistory.CLOSED));
        assertFinds("has fence 1 after fence 2");
    }

    @Test
    void findsAnEventOfAnEndedEpoch() {
        sample.changes.add(SampleHistory.event("a", 3, 5, "changed", SampleHistory.CLOSED));
        assertFinds("after a later epoch began");
    }

    @Test
    void findsASecondBaseline() {
        sample.append("baseline", "{}");
        assertFinds("second baseline");
    }

    @Test
    void findsADoubledAddition() {
        sample.append("added", SampleHistory.reply(TWO, 2));
        assertFinds("a second time");
    }

    @Test
    void findsAnAdditionOfWhatWasListed() {
        sample.append("added", SampleHistory.reply(ONE, 1));
        assertFinds("a second time");
    }

    @Test
    void findsADoubledChange() {
        sample.append("changed", SampleHistory.CLOSED);
        assertFinds("to what it was");
    }

    @Test
    void findsAChangeToNothing() {
        sample.append("changed", SampleHistory.reply(label("ada", 99), 9));
        assertFinds("though it is not there");
    }

    @Test
    void findsAChangeBackInTime() {
        sample.append("changed", SampleHistory.CLOSED.replace("2020", "2019"));
        assertFinds("to an older version");
    }

    @Test
    void findsARemovalOfNothing() {
        sample.append("removed", SampleHistory.reply(label("ada", 99), 9));
        assertFinds("though it is not there");
    }

    @Test
    void findsARemovalThatNeverHappened() {
        sample.append("removed", SampleHistory.reply(TWO, 2));
        assertFinds("though the board still has it");
    }

    @Test
    void findsAReplyWithoutItsThread() {
        sample.listings.set(0, SampleHistory.listing("a", 1));
        assertFinds("without its thread");
    }

    @Test
    void findsAMissedChange() {
        sample.changes.remove(4);
        assertFinds("differ from the final board in threads/t");
    }

    @Test
    void findsAnItemThatCameWithoutAnEvent() {
        sample.listings.add(SampleHistory.listing(
                "a", 2, SampleHistory.OPEN, SampleHistory.reply(ONE, 1), SampleHistory.reply(TWO, 2)));
        assertFinds("differs from the listing in replies/t");
    }

    @Test
    void findsAStreamThatEndsBeforeItsListing() {
        sample.listings.add(SampleHistory.listing("a", 3, SampleHistory.OPEN));
        assertFinds("never reached");
    }

    @Test
    void findsADoubledPostEvenIfRedisLostIt() {
        sample.publish(SampleHistory.reply(TWO, 3));
        sample.breaks.set(0, SampleHistory.loss(0, 4));
        assertFinds("is on the board 2 times");
    }

    @Test
    void excusesTheCopyThatALateRequestMade() {
        sample.publish(SampleHistory.reply(TWO, 3));
        sample.hits.add(post(7000, TWO));
        sample.requests.add(SampleHistory.request(4000, "POST", 0, 3100));
        assertPasses("1 requests over a window late");
    }

    @Test
    void findsASentPostThatIsAbsent() {
        sample.results.set(2, SampleHistory.result(THREE, "sent"));
        assertFinds("reported as sent, and is not on the board");
    }

    @Test
    void findsAFailedPostThatIsPresent() {
        sample.publish(SampleHistory.reply(THREE, 3));
        assertFinds("reported as [failed], and is on the board");
    }

    @Test
    void findsAPostInTheWrongPlace() {
        sample.submissions.set(0, new Submission("10-1", ONE, "ada", "other", "normal", ""));
        assertFinds("wrong place");
    }

    @Test
    void findsALostSecret() {
        sample.results.set(2, Map.of("entry", "5000-0", "id", "10-3", "state", "failed", "status", "401"));
        assertFinds("without its agent's secret");
    }

    @Test
    void findsAPostThatVanished() {
        sample.submissions.add(submission(label("ada", 5)));
        sample.breaks.set(0, SampleHistory.loss(0, 4));
        assertFinds("(from_ada_to_main_5) has no result");
    }

    @Test
    void excusesAPostThatRedisLost() {
        sample.submissions.add(submission(label("ada", 5)));
        sample.breaks.set(0, SampleHistory.loss(4, 5));
        assertPasses("1 posts that Redis lost");
    }

    @Test
    void findsAnAgentsPostsOutOfOrder() {
        sendFirst(submission(label("ada", 5)));
        assertFinds("(from_ada_to_main_1) overtook 10-5");
    }

    @Test
    void failsARunWithoutFaults() {
        sample.faults.clear();
        assertFinds("too little work: 0 faults");
    }

    @Test
    void failsARunThatSentNothing() {
        sample.results.set(0, SampleHistory.result(ONE, "unknown"));
        sample.results.set(1, SampleHistory.result(TWO, "unknown"));
        assertFinds("too little work: 0 sent posts");
    }

    @Test
    void failsARunThatLeftTheBudgetIdle() {
        sample.apiHits.set(1, post(2000, new Label("eve", "api", 2)));
        assertFinds("0 full limits on api");
    }

    @Test
    void failsARunWithAnIncident() {
        sample.incidents.add("w exited");
        assertFinds("exited");
    }

    @Test
    void findsALongerWindowOverItsLimit() {
        LongStream.of(2200, 2800, 3400, 4000, 4600).forEach(atMs -> sample.hits.add(get(atMs, Label.NONE)));
        assertFinds("limit: 9 read,write in 5000 ms");
    }

    @Test
    void findsAnAccountOverItsLimitOnANamedWrite() {
        sample.hits.addAll(List.of(SampleHistory.thread(3000, "ada"), SampleHistory.thread(6999, "ada")));
        assertFinds("limit: 2 thread in 4000 ms for each account");
    }

    @Test
    void countsEachAccountByItself() {
        sample.hits.addAll(List.of(SampleHistory.thread(3000, "ada"), SampleHistory.thread(6999, "bo")));
        assertPasses("violations  0");
    }

    @Test
    void judgesEachBoardByItsOwnLimits() {
        sample.apiHits.add(get(1200, Label.NONE));
        assertFinds("[api] limit: 3 read,write in 1000 ms");
    }

    @Test
    void findsALimitThatAReloadHasTightened() {
        readTwiceAfterTightening(15_501);
        assertFinds("limit: 2 read in 1000 ms");
    }

    @Test
    void allowsTheOldLimitUntilAReloadMustHaveBeenTakenUp() {
        readTwiceAfterTightening(15_500);
        assertPasses("violations  0");
    }

    @Test
    void allowsTheOldLimitToAWorkerThatCouldNotReload() {
        readTwiceAfterTightening(20_000);
        sample.pauses.add(new History.Pause("w", 9000, 14_500));
        assertPasses("violations  0");
    }

    @Test
    void doesNotAllowTheOldLimitForAnotherWorkersPauseOrALaterOne() {
        readTwiceAfterTightening(20_000);
        sample.pauses.add(new History.Pause("other", 9000, 14_500));
        sample.pauses.add(new History.Pause("w", 16_000, 19_000));
        assertFinds("limit: 2 read in 1000 ms");
    }

    @Test
    void findsALooserLimitThatWasUsedBeforeItWasWritten() {
        sample.versions.add(version(2000, 3, 1));
        sample.hits.add(get(1999, Label.NONE));
        assertFinds("limit: 3 read in 1000 ms");
    }

    @Test
    void findsAnAgentOverItsShare() {
        sample.hits.set(1, get(1100, label("eve", 6)));
        assertFinds("share: eve has 2 read in 1000 ms");
    }

    @Test
    void findsAnUnnamedAgentOverTheCommonShareAsReloaded() {
        sample.versions.set(0, version(0, 2, 2));
        sample.versions.add(version(1000, 2, 1));
        sample.hits.addAll(List.of(post(8000, THREE), post(8999, THREE)));
        assertFinds("share: ada has 2 write in 1000 ms");
    }

    @Test
    void findsAPostThatNobodyApproved() {
        sample.verdicts.remove(0);
        assertFinds("from_neo_to_main_2 was sent without approval");
    }

    @Test
    void findsAPostThatWentBeforeItsApproval() {
        sample.verdicts.set(0, new Verdict(TWO, true, 1301));
        assertFinds("from_neo_to_main_2 was sent without approval");
    }

    @Test
    void findsARejectedPostThatWasSent() {
        sample.hits.add(post(8000, FOUR));
        assertFinds("from_neo_to_main_4 was rejected, and was sent");
    }

    @Test
    void findsAReviewedAgentsWriteThroughTheProxy() {
        sample.apiHits.add(post(8000, new Label("neo", "api", 3)));
        assertFinds("from_neo_to_api_3 was sent without approval");
    }

    @Test
    void findsAPostThatWasCancelledUnasked() {
        sample.results.set(2, SampleHistory.result(THREE, "cancelled"));
        assertFinds("nobody asked");
    }

    @Test
    void findsAPostOnTheWrongBoard() {
        sample.apiHits.add(post(8000, THREE));
        assertFinds("[api] routing: from_ada_to_main_3 reached the wrong board");
    }

    @Test
    void findsARequestToABoardThatItsTokenDoesNotOpen() {
        sample.hits.add(get(8000, label("bob", 6)));
        assertFinds("its token does not open");
    }

    @Test
    void findsARequestToABoardThatWasTakenOut() {
        sample.versions.add(new History.Version(2000, Map.of(), Map.of()));
        sample.hits.add(get(8000, Label.NONE));
        assertFinds("while the board was taken out");
    }

    @Test
    void findsAProxiedWriteThatWasRepeated() {
        sample.apiHits.add(post(8000, new Label("eve", "api", 2)));
        assertFinds("the proxy sent from_eve_to_api_2 again");
    }

    @ParameterizedTest
    @ValueSource(strings = {"durable", "cluster"})
    void oneEpochPassesAcrossDurableRestartsAndMovedSlots(String redis) {
        sample.withoutBreaks(redis);
        assertPasses("0 posts that Redis lost");
    }

    @ParameterizedTest
    @ValueSource(strings = {"durable", "cluster"})
    void findsAPostLostInADurableRestartOrAMovedSlot(String redis) {
        sample.withoutBreaks(redis);
        sample.submissions.add(submission(label("ada", 5)));
        assertFinds("has no result");
    }

    @ParameterizedTest
    @ValueSource(strings = {"durable", "cluster"})
    void findsAChangeMissedInADurableRestartOrAMovedSlot(String redis) {
        sample.withoutBreaks(redis);
        sample.changes.subList(2, 4).clear();
        sample.append("changed", SampleHistory.CLOSED);
        assertFinds("differ from the final board in replies/t/neo");
    }

    @ParameterizedTest
    @ValueSource(strings = {"durable", "cluster"})
    void findsANewEpochAfterADurableRestartOrAMovedSlot(String redis) {
        sample.redis = redis;
        sample.breaks.clear();
        assertFinds("begins an epoch");
    }

    @Test
    void excusesNothingOnADurableRedis() {
        sample.redis = "durable";
        assertFinds("claims that a durable Redis may have lost writes");
    }

    @Test
    void findsAChangeMissedInAFailoverThatLostNothing() {
        sample.changes.remove(1);
        assertPasses("violations  0");
        sample.breaks.set(0, new Break(4000, false, Map.of()));
        assertFinds("epoch b, seq 1 differs from the listing in replies/t/ada");
    }

    @Test
    void doesNotExcuseAPostThatTheReplicaHad() {
        sample.submissions.add(submission(label("ada", 5)));
        sample.breaks.set(0, SampleHistory.loss(5, 10));
        assertFinds("has no result");
    }

    @Test
    void allowsAPostWhoseFailureRedisLostToBeSentAfterAll() {
        sample.publish(SampleHistory.reply(THREE, 3));
        sample.breaks.set(0, new Break(4000, true, Map.of("results", new Entries("5000-2", "5000-3"))));
        assertPasses("violations  0");
    }

    @Test
    void anUnacknowledgedPostNeedsNoResultAndMustNotBeDoubled() {
        Label five = label("ada", 5);
        sample.submissions.add(new Submission("", five, "ada", "t", "normal", ""));
        sample.publish(SampleHistory.reply(five, 3));
        assertPasses("1 never acknowledged");
        sample.publish(SampleHistory.reply(five, 4));
        assertFinds("is on the board 2 times");
    }

    @Test
    void allowsAPostToPassOneOfAnotherPriority() {
        sendFirst(submission(label("ada", 5), "bulk", ""));
        assertPasses("violations  0");
    }

    @Test
    void allowsAThreadOutOfOrderOnlyWhereALimitNamesAWrite() {
        Label five = label("ada", 5);
        String thread = SampleHistory.reply(five, 3).replace("{", "{\"thread_id\": \"u\", ");
        sample.submissions.add(0, new Submission("10-5", five, "ada", "", "normal", ""));
        sample.results.add(SampleHistory.result(five, "sent"));
        sample.otherThreads.add(thread);
        sample.append("added", thread);
        assertPasses("violations  0");
        sample.versions.set(0, new History.Version(0, Map.of("main", List.of()), Map.of()));
        assertFinds("overtook 10-5");
    }

    @Test
    void findsTwoHoldersOfOneThread() {
        sample.reservations.add(new Reservation("t", "eve", 3500, 3510, 5000));
        assertFinds("ada and eve both held t");
    }

    @Test
    void allowsASecondHolderOnlyAfterRedisForgotTheFirst() {
        sample.reservations.add(new Reservation("t", "eve", 4500, 4510, 5000));
        assertPasses("violations  0");
        sample.breaks.set(0, new Break(4000, false, Map.of()));
        assertFinds("both held t");
    }

    @Test
    void findsTwoAnswersWithOneOnce() {
        sample.submissions.set(0, submission(ONE, "normal", "answer:t"));
        sample.submissions.set(1, submission(TWO, "normal", "answer:t"));
        assertFinds("with the same once");
    }

    @ParameterizedTest
    @CsvSource({
        "forgetful, reload-limits",
        "forgetful, redis-empty",
        "durable, redis-kill",
        "cluster, slot-move",
        "cluster, failover-kill"
    })
    void failsARunThatLacksAKindOfFault(String redis, String kind) {
        sample.withoutBreaks(redis);
        sample.faults.removeIf(fault -> fault.kind().equals(kind));
        assertFinds("too little work: 0 " + kind);
    }

    @Test
    void failsARunWithoutReviews() {
        sample.verdicts.clear();
        assertFinds("0 approved posts that were sent");
        assertFinds("0 rejected posts");
    }

    @Test
    void failsARunInWhichNoThreadWasTaken() {
        sample.reservations.clear();
        assertFinds("0 taken threads");
    }

    @Test
    void failsARunInWhichNoShareWasUsedUp() {
        sample.versions.set(0, new History.Version(0, version(0, 2, 1).limits(), Map.of()));
        assertFinds("0 full shares");
    }

    @Test
    void failsARunWithAnIdleBoard() {
        sample.apiHits.clear();
        assertFinds("0 agents' reads on api");
        assertFinds("0 agents' writes on api");
    }

    /** At 10 s the limit falls to one read a second. */
    private void readTwiceAfterTightening(long atMs) {
        sample.versions.add(version(10_000, 1, 1));
        sample.hits.addAll(List.of(get(atMs, Label.NONE), get(atMs + 1, Label.NONE)));
    }

    /** Adds a post that was submitted first, and is the last on the board. */
    private void sendFirst(Submission post) {
        sample.submissions.add(0, post);
        sample.results.add(SampleHistory.result(post.label(), "sent"));
        sample.publish(SampleHistory.reply(post.label(), 3));
    }

    private void crowdAt(long atMs) {
        LongStream.range(atMs, atMs + 3).forEach(each -> sample.hits.add(post(each, Label.NONE)));
    }

    private void assertFinds(String violation) {
        CheckReport report = Checker.check(sample.history());
        assertThat(report.passed()).isFalse();
        assertThat(report.violations()).anySatisfy(found -> assertThat(found).contains(violation));
    }

    private void assertPasses(String saying) {
        CheckReport report = Checker.check(sample.history());
        assertThat(report.violations()).isEmpty();
        assertThat(report.text()).contains(saying);
    }
}
