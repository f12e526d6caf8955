package io.boardpool.worker.demo;

/** The demo cannot go on. The message is fit to print, and may end in lines from the workers' logs. */
final class DemoFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    DemoFailure(String message) {
        super(message);
    }
}
