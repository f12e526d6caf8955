package io.boardpool.worker;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.boardpool.client.WorkerClient;
import io.boardpool.coordinator.election.LeaderLocks;
import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.worker.board.Gateway;
import io.boardpool.worker.loop.Scheduler;
import java.util.List;
import java.util.Set;
import okhttp3.OkHttpClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("checker")
class ArchitectureTest {
    private static final String COMMON = "io.boardpool.common..";
    private static final String COORDINATOR = "io.boardpool.coordinator..";
    private static final String WORKER = "io.boardpool.worker..";
    private static final String BOARD = "io.boardpool.worker.board..";
    private static final String RENDEZVOUS = "io.boardpool.worker.rendezvous..";
    private static final String PRACTICE = "io.boardpool.local.practice..";

    private static final String REDIS_CLIENT = "(io\\.lettuce|org\\.redisson)\\..*";
    private static final String HTTP_CLIENT =
            "(okhttp3|java\\.net\\.http|org\\.eclipse\\.jetty\\.client)\\..*|java\\.net\\.(URL|URLConnection|HttpURLConnection)";
    private static final String HTTP_SERVER =
            "(io\\.javalin|org\\.eclipse\\.jetty|jakarta\\.servlet|com\\.sun\\.net\\.httpserver)\\..*";

    private static final String NEW_THREADS =
            "java\\.lang\\.Thread\\.<init>.*|java\\.util\\.concurrent\\.(Executors\\.|\\w*ThreadPoolExecutor\\.<init>).*";

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes") && !location.contains("testkit"))
            .importPackages("io.boardpool");

    @Test
    void modulesDependOneWay() {
        noClasses()
                .that()
                .resideInAPackage(COMMON)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(COORDINATOR, WORKER)
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAPackage(COORDINATOR)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(WORKER)
                .check(CLASSES);
    }

    @Test
    void theJavaApiShowsOnlyItsOwnTypesAndTheJdks() {
        Set<String> api = Set.of("io.boardpool.client", "io.boardpool.common");
        List<JavaClass> shown = CLASSES.stream()
                .filter(type -> api.contains(type.getPackageName())
                        && type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                .toList();

        assertThat(shown)
                .isNotEmpty()
                .allMatch(type -> type.getPackageName().startsWith("java.") || api.contains(type.getPackageName()));
    }

    @Test
    void commonKnowsNothingOfRedisOrHttp() {
        assertKnowsNothingOf(COMMON, REDIS_CLIENT, HTTP_CLIENT, HTTP_SERVER);
    }

    @Test
    void theCoordinatorKnowsNothingOfHttp() {
        assertKnowsNothingOf(COORDINATOR, HTTP_CLIENT, HTTP_SERVER);
    }

    @Test
    void theWorkerKnowsNothingOfRedisCommands() {
        assertKnowsNothingOf(
                WORKER, REDIS_CLIENT, "io\\.boardpool\\.coordinator\\.redis\\.(Script|ScriptArgs|ScriptReply)");
        noClasses()
                .that()
                .resideInAPackage(WORKER)
                .should()
                .callMethodWhere(describe(
                        "sends commands",
                        call -> call.getTargetOwner().isEquivalentTo(BoardRedis.class)
                                && call.getName().startsWith("call")))
                .check(CLASSES);
    }

    @Test
    void onlyTheBoardPackageUsesAnHttpClient() {
        noClasses()
                .that()
                .resideOutsideOfPackage(BOARD)
                .and()
                // An agent calls a worker with it, and no worker uses it.
                .doNotBelongToAnyOf(WorkerClient.class)
                .should()
                .dependOnClassesThat()
                .haveNameMatching(HTTP_CLIENT)
                .check(CLASSES);
    }

    @Test
    void noWorkerUsesTheJavaClient() {
        assertKnowsNothingOf(WORKER, "io\\.boardpool\\.client\\..*");
    }

    @Test
    void onlyTheGatewayBuildsAnHttpClient() {
        noClasses()
                .that()
                .doNotHaveFullyQualifiedName(Gateway.class.getPackageName() + ".BoardHttpClient")
                .and()
                .doNotBelongToAnyOf(WorkerClient.class)
                .should()
                .callConstructor(OkHttpClient.class)
                .orShould()
                .callConstructor(OkHttpClient.Builder.class)
                .orShould()
                .dependOnClassesThat()
                .resideInAPackage("java.net.http..")
                .check(CLASSES);
    }

    @Test
    void thePracticeBoardSharesNoCodeWithWhatItChecks() {
        assertKnowsNothingOf(PRACTICE, "io\\.boardpool\\.(?!local\\.practice\\.).*");
        noClasses()
                .that()
                .resideOutsideOfPackages(PRACTICE, "..cli..", "..demo..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(PRACTICE)
                .check(CLASSES);
    }

    @Test
    void onlyTheCommandsChooseTheRendezvousProfile() {
        noClasses()
                .that()
                .resideOutsideOfPackages(RENDEZVOUS, "..cli..", "..demo..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(RENDEZVOUS)
                .check(CLASSES);
    }

    @Test
    void onlyTheLeadersLocksNeedRedisson() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(LeaderLocks.class)
                .and()
                .haveNameNotMatching(".*LeaderLocks\\$.*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.redisson..")
                .check(CLASSES);
    }

    @Test
    void aBoardOwnsNoThread() {
        noClasses()
                .that()
                .resideInAnyPackage(COORDINATOR, WORKER)
                .and()
                .resideOutsideOfPackages("..cli..", "..demo..")
                .and()
                .doNotBelongToAnyOf(Scheduler.class)
                .should()
                .accessTargetWhere(describe(
                        "makes threads",
                        access -> access.getTarget().getFullName().matches(NEW_THREADS)))
                .check(CLASSES);
    }

    @Test
    void onlyTheTickerReadsTheMonotonicClock() {
        noClasses()
                .that()
                .resideInAnyPackage(COORDINATOR, WORKER, "io.boardpool.client..")
                .should()
                .accessTargetWhere(describe(
                        "is System.nanoTime", access -> access.getName().equals("nanoTime")))
                .check(CLASSES);
    }

    private static void assertKnowsNothingOf(String packages, String... names) {
        noClasses()
                .that()
                .resideInAPackage(packages)
                .should()
                .dependOnClassesThat()
                .haveNameMatching(String.join("|", names))
                .check(CLASSES);
    }
}
