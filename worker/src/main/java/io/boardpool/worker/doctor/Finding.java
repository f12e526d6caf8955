package io.boardpool.worker.doctor;

/** One line of the doctor's report. */
public record Finding(Level level, String topic, String text) {
    public enum Level {
        OK,
        /** The pool works, but could work better or more safely. */
        NOTE,
        /** The pool cannot do its job. */
        PROBLEM
    }

    static Finding ok(String topic, String text) {
        return new Finding(Level.OK, topic, text);
    }

    static Finding note(String topic, String text) {
        return new Finding(Level.NOTE, topic, text);
    }

    static Finding problem(String topic, String text) {
        return new Finding(Level.PROBLEM, topic, text);
    }
}
