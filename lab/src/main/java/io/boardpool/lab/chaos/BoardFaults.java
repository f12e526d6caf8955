package io.boardpool.lab.chaos;

import io.boardpool.local.practice.Answer;
import io.boardpool.local.practice.Arrival;
import io.boardpool.local.practice.Interceptor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;

/** Makes a board misbehave. A fault lasts for some requests and not for a time, which a quarantine could use up. */
final class BoardFaults implements Interceptor {
    private static final class ArmedFault {
        final Fault fault;
        final List<String> methods;
        final Random random;
        final int requests;
        int affected;

        ArmedFault(Fault fault, Random random) {
            this.fault = fault;
            this.random = random;
            this.methods = fault == Fault.BOARD_5XX_AFTER
                    ? List.of("POST")
                    : List.of(List.of("GET"), List.of("POST"), List.of("GET", "POST"))
                            .get(random.nextInt(3));
            this.requests = fault == Fault.BOARD_429_RETRY_AFTER ? 1 : random.nextInt(1, 4);
        }
    }

    private final String name;
    private final RunLog log;
    private final List<ArmedFault> armedFaults = new ArrayList<>();

    BoardFaults(String name, RunLog log) {
        this.name = name;
        this.log = log;
    }

    synchronized void arm(Fault fault, Random random) {
        armedFaults.add(new ArmedFault(fault, random));
    }

    synchronized void heal() {
        armedFaults.clear();
    }

    @Override
    public Answer answer(Arrival arrival, Supplier<Answer> board) throws InterruptedException {
        Optional<ArmedFault> armed = take(arrival.method());
        return armed.isEmpty() ? board.get() : answerWith(armed.get().fault, armed.get().random, board);
    }

    private synchronized Optional<ArmedFault> take(String method) {
        Optional<ArmedFault> first = armedFaults.stream()
                .filter(armed -> armed.methods.contains(method))
                .findFirst();
        first.ifPresent(armed -> {
            armed.affected++;
            if (armed.affected == 1) {
                log.fault(armed.fault, name + ", " + armed.requests + " of " + armed.methods);
            }
            if (armed.affected == armed.requests) {
                armedFaults.remove(armed);
            }
        });
        return first;
    }

    private static Answer answerWith(Fault fault, Random random, Supplier<Answer> board) throws InterruptedException {
        Answer refusal = Answer.json(429, "{\"detail\": \"Too many requests\"}");
        Answer error = Answer.text(List.of(500, 502, 503, 504).get(random.nextInt(4)), "Something broke");
        long timeoutMs = Cast.REQUEST_TIMEOUT.toMillis();
        return switch (fault) {
            case BOARD_429 -> refusal;
            // The longest outlasts a quarantine, so it has to survive a restart of Redis.
            case BOARD_429_RETRY_AFTER ->
                refusal.withHeader("Retry-After", Choice.of(List.of("1", "1", "2", "3", "12"), random));
            case BOARD_5XX_BEFORE -> error;
            case BOARD_5XX_AFTER -> {
                var unused = board.get();
                yield error;
            }
            case BOARD_SLOW -> {
                Thread.sleep(random.nextLong(timeoutMs * 3 / 4));
                Answer answer = board.get();
                Thread.sleep(random.nextLong(timeoutMs * 3 / 4));
                yield answer;
            }
            case BOARD_SILENT -> {
                if (random.nextBoolean()) {
                    var unused = board.get();
                }
                Thread.sleep(random.nextBoolean() ? 2 * timeoutMs : 0);
                yield Answer.hangUp();
            }
            default -> throw new IllegalArgumentException(fault + " is not the board's");
        };
    }
}
