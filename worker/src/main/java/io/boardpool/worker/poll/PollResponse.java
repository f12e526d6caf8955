package io.boardpool.worker.poll;

import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.profile.AnswerRule;
import java.time.Duration;
import java.util.Optional;

/** How a request ended, and how long it took with its redirects. */
public record PollResponse(BoardRequest request, Outcome outcome, Duration took) {

    /** The answer, if it is a 200 that no rule of the profile takes for a refusal. */
    public Outcome.Answered ok() throws PollFailure {
        return page().orElseThrow(() -> new PollFailure(request, outcome));
    }

    boolean isOk() {
        return page().isPresent();
    }

    private Optional<Outcome.Answered> page() {
        return answer(200)
                .filter(page -> page.rule()
                        .filter(rule -> rule.then() != AnswerRule.Then.PENDING)
                        .isEmpty());
    }

    public Optional<Outcome.Answered> answer(int status) {
        return outcome instanceof Outcome.Answered answer && answer.status() == status && !answer.metWaitRule()
                ? Optional.of(answer)
                : Optional.empty();
    }
}
