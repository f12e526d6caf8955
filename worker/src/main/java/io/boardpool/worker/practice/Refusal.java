package io.boardpool.worker.practice;

/** Ends a request with one of the board's 4xx answers. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String detail;

    Refusal(int status, String detail) {
        super(detail, null, false, false);
        this.status = status;
        this.detail = detail;
    }

    static Refusal invalid(String detail) {
        return new Refusal(422, detail);
    }

    Answer answer() {
        return Answer.error(status, detail);
    }
}
