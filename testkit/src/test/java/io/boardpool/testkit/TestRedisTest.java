package io.boardpool.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class TestRedisTest {
    @Test
    void restartKeepsOnlyWhatWasSavedAndRestartEmptyKeepsNothing() {
        try (TestRedis redis = TestRedis.start()) {
            var commands = redis.commands();
            commands.set("saved", "1");
            commands.save();
            commands.set("unsaved", "1");

            redis.stop();
            redis.restart();
            assertThat(commands.keys("*")).containsExactly("saved");

            redis.restartEmpty();
            assertThat(commands.dbsize()).isZero();
        }
    }

    @Test
    void unknownModeIsRefusedWithTheChoices() {
        assertThatThrownBy(() -> Backend.choose("remote")).hasMessageContaining("auto, local or docker");
    }
}
