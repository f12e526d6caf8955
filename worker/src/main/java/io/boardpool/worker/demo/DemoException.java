package io.boardpool.worker.demo;

/** The demo cannot go on. The message is fit to print, and may end in lines from the workers' logs. */
final class DemoException extends RuntimeException {
    DemoException(String message) {
        super(message);
    }
}
