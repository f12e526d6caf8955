package io.boardpool.worker.run;

import io.boardpool.coordinator.budget.Allowance;
import io.boardpool.coordinator.membership.Member;
import io.boardpool.coordinator.outbox.Inbox;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.worker.api.HttpSettings;
import io.boardpool.worker.board.BoardSettings;
import io.boardpool.worker.poll.PollSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** All that a worker is told at its start, already checked. */
public record WorkerSettings(
        Member member,
        BoardSettings board,
        Allowance allowance,
        PollSettings poll,
        HttpSettings http,
        Inbox.Bounds bounds,
        List<Secret> mountedSecrets,
        Duration changesRetention,
        Path stateDirectory) {}
