package io.boardpool.worker.board;

import io.boardpool.common.internal.Method;
import io.boardpool.coordinator.backoff.Backoff;
import io.boardpool.coordinator.backoff.BackoffSignal;
import io.boardpool.coordinator.budget.Grant;
import io.boardpool.coordinator.budget.Permit;
import io.boardpool.worker.fixture.SteppedWorker;
import io.boardpool.worker.run.BoardSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A gateway on a stepped worker's budget that also keeps each backoff signal, for the tests of the gateway itself. */
final class RecordingGateway {
    final List<BackoffSignal> signals = new CopyOnWriteArrayList<>();

    private final SteppedWorker worker;
    private final Gateway gateway;

    RecordingGateway(SteppedWorker worker) {
        this.worker = worker;
        BoardSettings settings = worker.runtime.settings();
        Consumer<BackoffSignal> record =
                new Backoff(worker.redis, settings.poll().backoff())::record;
        gateway = new Gateway(
                worker.process.httpClient(),
                settings.gateway(),
                worker.runtime.gateway().budget(),
                record.andThen(signals::add),
                permit -> {});
    }

    Grant ask(Method method) {
        return worker.ask(method);
    }

    Permit permit(Method method) {
        return worker.permit(method);
    }

    Outcome get(String target) {
        return get(permit(Method.GET), target);
    }

    Outcome get(Permit permit, String target) {
        return gateway.send(permit, BoardRequest.poll(target), () -> Optional.of(permit(Method.GET)));
    }

    Outcome post(String target, String json) {
        return gateway.post(
                permit(Method.POST), new BoardRequest("test", target, Map.of(), json, Duration.ZERO), outcome -> {});
    }
}
