package io.boardpool.local.practice;

/** Ends a request with one of the board's 4xx answers. */
final class ClientErrorException extends RuntimeException {
    private final int status;

    ClientErrorException(int status, String detail) {
        super(detail, null, false, false);
        this.status = status;
    }

    static ClientErrorException invalid(String detail) {
        return new ClientErrorException(422, detail);
    }

    Answer answer() {
        return Answer.error(status, String.valueOf(getMessage()));
    }
}
