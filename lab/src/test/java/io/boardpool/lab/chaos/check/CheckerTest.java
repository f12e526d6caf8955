package io.boardpool.lab.chaos.check;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckerTest {
    private final SampleHistory sample = new SampleHistory();

    @Test
    void aCleanHistoryPassesAfterTheWayThroughItsFile(@TempDir Path directory) {
        sample.history().write(directory.resolve("history.json"));
        CheckReport report = Checker.check(History.read(directory.resolve("history.json")));
        assertThat(report.violations()).isEmpty();
        assertThat(report.text()).contains("3: 1 failed, 2 sent", "violations  0");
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
        sample.hits.add(SampleHistory.hit(1999, "GET", ""));
        assertFinds("limit: 3 GET");
    }

    @Test
    void findsAPostOverTheLimit() {
        sample.hits.add(SampleHistory.hit(1400, "POST", "three"));
        assertFinds("limit: 3 POST");
    }

    @Test
    void allowsARequestOneWholeWindowLater() {
        sample.hits.add(SampleHistory.hit(2000, "GET", ""));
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
        assertFinds("limit: 3 POST");
    }

    @Test
    void doesNotExcuseARequestByAPermitThatAnotherUsed() {
        sample.requests.add(SampleHistory.request(1290, "POST", 0, 500));
        crowdAt(7000);
        assertFinds("limit: 3 POST");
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
        sample.append("added", SampleHistory.reply("two", 2));
        assertFinds("a second time");
    }

    @Test
    void findsAnAdditionOfWhatWasListed() {
        sample.append("added", SampleHistory.reply("one", 1));
        assertFinds("a second time");
    }

    @Test
    void findsADoubledChange() {
        sample.append("changed", SampleHistory.CLOSED);
        assertFinds("to what it was");
    }

    @Test
    void findsAChangeToNothing() {
        sample.append("changed", SampleHistory.reply("never", 9));
        assertFinds("though it is not there");
    }

    @Test
    void findsAChangeBackInTime() {
        sample.append("changed", SampleHistory.CLOSED.replace("2020", "2019"));
        assertFinds("to an older version");
    }

    @Test
    void findsARemovalOfNothing() {
        sample.append("removed", SampleHistory.reply("never", 9));
        assertFinds("though it is not there");
    }

    @Test
    void findsARemovalThatNeverHappened() {
        sample.append("removed", SampleHistory.reply("two", 2));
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
                "a", 2, SampleHistory.OPEN, SampleHistory.reply("one", 1), SampleHistory.reply("two", 2)));
        assertFinds("differs from the listing in replies/t");
    }

    @Test
    void findsAStreamThatEndsBeforeItsListing() {
        sample.listings.add(SampleHistory.listing("a", 3, SampleHistory.OPEN));
        assertFinds("never reached");
    }

    @Test
    void findsADoubledPostEvenIfRedisLostIt() {
        sample.publish(SampleHistory.reply("two", 3));
        sample.losses.add(new History.Loss(4000, 0, 3));
        assertFinds("is on the board 2 times");
    }

    @Test
    void excusesTheCopyThatALateRequestMade() {
        sample.publish(SampleHistory.reply("two", 3));
        sample.hits.add(SampleHistory.hit(7000, "POST", "two"));
        sample.requests.add(SampleHistory.request(4000, "POST", 0, 3100));
        assertPasses("1 requests over a window late");
    }

    @Test
    void findsASentPostThatIsAbsent() {
        sample.results.set(2, SampleHistory.result("three", "sent"));
        assertFinds("reported as sent, and is not on the board");
    }

    @Test
    void findsAFailedPostThatIsPresent() {
        sample.publish(SampleHistory.reply("three", 3));
        assertFinds("reported as [failed], and is on the board");
    }

    @Test
    void findsAPostInTheWrongPlace() {
        sample.submissions.set(0, new History.Submission("one", "ada", "/thread/other/reply", "one"));
        assertFinds("wrong place");
    }

    @Test
    void findsALostSecret() {
        sample.results.set(2, Map.of("entry", "5000-0", "id", "three", "state", "failed", "status", "401"));
        assertFinds("without its agent's secret");
    }

    @Test
    void findsAPostThatVanished() {
        sample.submissions.add(SampleHistory.post("four"));
        sample.losses.add(new History.Loss(4000, 0, 3));
        assertFinds("(four) has no result");
    }

    @Test
    void excusesAPostThatRedisLost() {
        sample.submissions.add(SampleHistory.post("four"));
        sample.losses.add(new History.Loss(4000, 3, 4));
        assertPasses("1 posts that Redis lost");
    }

    @Test
    void findsAnAgentsPostsOutOfOrder() {
        Collections.swap(sample.submissions, 0, 1);
        assertFinds("one overtook two");
    }

    @Test
    void failsARunWithoutFaults() {
        sample.faults.clear();
        assertFinds("too little work: 0 faults");
    }

    @Test
    void failsARunThatSentNothing() {
        sample.results.replaceAll(result -> SampleHistory.result(result.get("id"), "unknown"));
        assertFinds("too little work: 0 sent posts");
    }

    @Test
    void failsARunThatLeftTheBudgetIdle() {
        sample.hits.remove(0);
        assertFinds("half of the GET limit");
    }

    @Test
    void failsARunWithAnIncident() {
        sample.incidents.add("w exited");
        assertFinds("exited");
    }

    private void crowdAt(long atMs) {
        LongStream.range(atMs, atMs + 3).forEach(each -> sample.hits.add(SampleHistory.hit(each, "POST", "")));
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
