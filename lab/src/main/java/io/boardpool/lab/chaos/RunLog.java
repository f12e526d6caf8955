package io.boardpool.lab.chaos;

import io.boardpool.lab.chaos.check.History;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The faults and incidents of a run. Any thread may write to it. */
final class RunLog {
    private final List<History.Injection> faults = new CopyOnWriteArrayList<>();
    private final List<String> incidents = new CopyOnWriteArrayList<>();

    void fault(Fault fault, String detail) {
        faults.add(new History.Injection(System.currentTimeMillis(), fault.word(), detail));
    }

    /** Fails the run. */
    void incident(String what) {
        incidents.add("incident: " + what);
    }

    List<History.Injection> faults() {
        return List.copyOf(faults);
    }

    List<String> incidents() {
        return List.copyOf(incidents);
    }
}
