package io.boardpool.lab.chaos.check;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckerTest {
    private final Draft draft = new Draft();

    @Test
    void aCleanHistoryPassesAfterTheWayThroughItsFile(@TempDir Path directory) {
        draft.history().write(directory.resolve("history.json"));
        Report report = Checker.check(History.read(directory.resolve("history.json")));
        assertThat(report.violations()).isEmpty();
        assertThat(report.text()).contains("3: 1 failed, 2 sent", "violations  0");
    }

    @Test
    void itSharesNoCodeWithThePool() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching("io\\.boardpool\\.(?!worker\\.chaos\\.check\\.).*")
                .check(new ClassFileImporter().importPackagesOf(Checker.class));
    }

    @Test
    void findsAGetOverTheLimit() {
        draft.hits.add(Draft.hit(1999, "GET", ""));
        assertFinds("limit: 3 GET");
    }

    @Test
    void findsAPostOverTheLimit() {
        draft.hits.add(Draft.hit(1400, "POST", "three"));
        assertFinds("limit: 3 POST");
    }

    @Test
    void allowsARequestOneWholeWindowLater() {
        draft.hits.add(Draft.hit(2000, "GET", ""));
        assertPasses("0 requests over a window late");
    }

    @Test
    void excusesARequestOverAWindowAfterItsDeadline() {
        crowdAt(7000);
        draft.requests.add(Draft.request(5499, "POST", 0, 1600));
        assertPasses("1 requests over a window late");
    }

    @Test
    void doesNotExcuseARequestWithinAWindowOfItsDeadline() {
        crowdAt(7000);
        draft.requests.add(Draft.request(5500, "POST", 0, 1600));
        assertFinds("limit: 3 POST");
    }

    @Test
    void doesNotExcuseARequestByAPermitThatAnotherUsed() {
        draft.requests.add(Draft.request(1290, "POST", 0, 500));
        crowdAt(7000);
        assertFinds("limit: 3 POST");
    }

    @Test
    void findsAPermitDuringAHold() {
        draft.requests.add(Draft.request(2999, "GET", 200, 5));
        assertFinds("hold: w got a token at 2999");
    }

    @Test
    void allowsAPermitAfterAHoldOrForTheOtherMethod() {
        draft.requests.add(Draft.request(3000, "GET", 200, 5));
        draft.requests.add(Draft.request(2500, "POST", 200, 5));
        assertPasses("0 requests over a window late");
    }

    @Test
    void findsAHoleInSeq() {
        draft.changes.set(4, Draft.event("b", 4, 2, "changed", Draft.CLOSED));
        assertFinds("seq 4 follows seq 2");
    }

    @Test
    void findsEventsOutOfOrder() {
        Collections.swap(draft.changes, 3, 4);
        assertFinds("seq 2 follows seq 3");
    }

    @Test
    void findsAnEventOfADeposedLeader() {
        draft.changes.set(4, Draft.event("b", 3, 1, "changed", Draft.CLOSED));
        assertFinds("has fence 1 after fence 2");
    }

    @Test
    void findsAnEventOfAnEndedEpoch() {
        draft.changes.add(Draft.event("a", 3, 5, "changed", Draft.CLOSED));
        assertFinds("after a later epoch began");
    }

    @Test
    void findsASecondBaseline() {
        draft.append("baseline", "{}");
        assertFinds("second baseline");
    }

    @Test
    void findsADoubledAddition() {
        draft.append("added", Draft.reply("two", 2));
        assertFinds("a second time");
    }

    @Test
    void findsAnAdditionOfWhatWasListed() {
        draft.append("added", Draft.reply("one", 1));
        assertFinds("a second time");
    }

    @Test
    void findsADoubledChange() {
        draft.append("changed", Draft.CLOSED);
        assertFinds("to what it was");
    }

    @Test
    void findsAChangeToNothing() {
        draft.append("changed", Draft.reply("never", 9));
        assertFinds("though it is not there");
    }

    @Test
    void findsAChangeBackInTime() {
        draft.append("changed", Draft.CLOSED.replace("2020", "2019"));
        assertFinds("to an older version");
    }

    @Test
    void findsARemovalOfNothing() {
        draft.append("removed", Draft.reply("never", 9));
        assertFinds("though it is not there");
    }

    @Test
    void findsARemovalThatNeverHappened() {
        draft.append("removed", Draft.reply("two", 2));
        assertFinds("though the board still has it");
    }

    @Test
    void findsAReplyWithoutItsThread() {
        draft.listings.set(0, Draft.listing("a", 1));
        assertFinds("without its thread");
    }

    @Test
    void findsAMissedChange() {
        draft.changes.remove(4);
        assertFinds("differ from the final board in threads/t");
    }

    @Test
    void findsAnItemThatCameWithoutAnEvent() {
        draft.listings.add(Draft.listing("a", 2, Draft.OPEN, Draft.reply("one", 1), Draft.reply("two", 2)));
        assertFinds("differs from the listing in replies/t");
    }

    @Test
    void findsAStreamThatEndsBeforeItsListing() {
        draft.listings.add(Draft.listing("a", 3, Draft.OPEN));
        assertFinds("never reached");
    }

    @Test
    void findsADoubledPostEvenIfRedisLostIt() {
        draft.publish(Draft.reply("two", 3));
        draft.losses.add(new History.Loss(4000, 0, 3));
        assertFinds("is on the board 2 times");
    }

    @Test
    void excusesTheCopyThatALateRequestMade() {
        draft.publish(Draft.reply("two", 3));
        draft.hits.add(Draft.hit(7000, "POST", "two"));
        draft.requests.add(Draft.request(4000, "POST", 0, 3100));
        assertPasses("1 requests over a window late");
    }

    @Test
    void findsASentPostThatIsAbsent() {
        draft.results.set(2, Draft.result("three", "sent"));
        assertFinds("reported as sent, and is not on the board");
    }

    @Test
    void findsAFailedPostThatIsPresent() {
        draft.publish(Draft.reply("three", 3));
        assertFinds("reported as [failed], and is on the board");
    }

    @Test
    void findsAPostInTheWrongPlace() {
        draft.submissions.set(0, new History.Submission("one", "ada", "/thread/other/reply", "one"));
        assertFinds("wrong place");
    }

    @Test
    void findsALostSecret() {
        draft.results.set(2, Map.of("entry", "5000-0", "id", "three", "state", "failed", "status", "401"));
        assertFinds("without its agent's secret");
    }

    @Test
    void findsAPostThatVanished() {
        draft.submissions.add(Draft.post("four"));
        draft.losses.add(new History.Loss(4000, 0, 3));
        assertFinds("(four) has no result");
    }

    @Test
    void excusesAPostThatRedisLost() {
        draft.submissions.add(Draft.post("four"));
        draft.losses.add(new History.Loss(4000, 3, 4));
        assertPasses("1 posts that Redis lost");
    }

    @Test
    void findsAnAgentsPostsOutOfOrder() {
        Collections.swap(draft.submissions, 0, 1);
        assertFinds("one overtook two");
    }

    @Test
    void failsARunWithoutFaults() {
        draft.faults.clear();
        assertFinds("too little work: 0 faults");
    }

    @Test
    void failsARunThatSentNothing() {
        draft.results.replaceAll(result -> Draft.result(result.get("id"), "unknown"));
        assertFinds("too little work: 0 sent posts");
    }

    @Test
    void failsARunThatLeftTheBudgetIdle() {
        draft.hits.remove(0);
        assertFinds("half of the GET limit");
    }

    @Test
    void failsARunWithAnIncident() {
        draft.incidents.add("w exited");
        assertFinds("exited");
    }

    private void crowdAt(long atMs) {
        LongStream.range(atMs, atMs + 3).forEach(each -> draft.hits.add(Draft.hit(each, "POST", "")));
    }

    private void assertFinds(String violation) {
        Report report = Checker.check(draft.history());
        assertThat(report.passed()).isFalse();
        assertThat(report.violations()).anySatisfy(found -> assertThat(found).contains(violation));
    }

    private void assertPasses(String saying) {
        Report report = Checker.check(draft.history());
        assertThat(report.violations()).isEmpty();
        assertThat(report.text()).contains(saying);
    }
}
