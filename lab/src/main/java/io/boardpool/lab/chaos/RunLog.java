package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.History;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The faults, pauses and incidents of a run. Any thread may write to it. */
final class RunLog {
    private final List<History.Injection> faults = new CopyOnWriteArrayList<>();
    private final List<History.Pause> pauses = new CopyOnWriteArrayList<>();
    private final List<String> incidents = new CopyOnWriteArrayList<>();

    void fault(Fault fault, String detail) {
        faults.add(new History.Injection(System.currentTimeMillis(), fault.word(), detail));
    }

    /** From then until now, this worker could take up no configuration. */
    void pause(String worker, long fromMs) {
        pauses.add(new History.Pause(worker, fromMs, System.currentTimeMillis()));
    }

    /** Fails the run. */
    void incident(String what) {
        incidents.add("incident: " + what);
    }

    List<History.Injection> faults() {
        return List.copyOf(faults);
    }

    List<History.Pause> pauses() {
        return List.copyOf(pauses);
    }

    List<String> incidents() {
        return List.copyOf(incidents);
    }
}
