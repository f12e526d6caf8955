package io.boardpool.worker;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A skewed clock cannot mint a permit if nothing that decides reads it. */
@Tag("checker")
class WallClockTest {
    private static final String WALL_CLOCK = "java\\.lang\\.System\\.currentTimeMillis\\(.*"
            + "|java\\.time\\.[\\w.]+\\.(now|dateNow|system|systemUTC|systemDefaultZone|tick\\w*)\\(.*"
            + "|java\\.util\\.(Date\\.<init>\\(\\)|GregorianCalendar\\.<init>.*|Calendar\\.getInstance.*)";

    @Test
    void noDecisionReadsTheWorkersWallClock() {
        var readers = new ClassFileImporter()
                        .withImportOption(
                                location -> !location.contains("/test-classes") && !location.contains("testkit"))
                        .importPackages("io.boardpool")
                        .that(describe(
                                "the pool's", type -> !type.getPackageName().endsWith(".practice")))
                        .stream()
                        .flatMap(type -> type.getAccessesFromSelf().stream())
                        .filter(access -> access.getTarget().getFullName().matches(WALL_CLOCK))
                        .map(JavaAccess::getOriginOwner)
                        .map(type -> type.getSimpleName());

        assertThat(readers)
                .containsOnly(
                        // Stands in for the Date of a response that has none.
                        "SlowDownSignals",
                        // Names a damaged file.
                        "StateDirectory");
    }
}
