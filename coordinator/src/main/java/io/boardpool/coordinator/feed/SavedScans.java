package io.boardpool.coordinator.feed;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Key;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps of unfinished scans, from which any leader can go on. What a step says is its writer's business. */
public record SavedScans(BoardRedis redis) {
    private static final Script SAVE = Script.load("feed/save_scan");

    /** Steps count from 0. The update is written with the step. */
    public void save(PollState state, int step, String note, PollUpdate update) {
        run(state, step, note, update.add(state.scan().saved(step + 1)));
    }

    public void drop(PollState state) {
        run(state, 0, null, state.scan().end());
    }

    /** Empty if there is no such scan, or if a step is missing. */
    public List<String> load(PollState state) {
        List<String> notes = new ArrayList<>();
        while (notes.size() < state.scan().steps()) {
            String step = Integer.toString(notes.size());
            String note = redis.call(redis.key(Key.SCAN, state.section()), (commands, key) -> commands.hget(key, step));
            if (note == null) {
                return List.of();
            }
            notes.add(note);
        }
        return notes;
    }

    private void run(PollState state, int step, @Nullable String note, PollUpdate update) {
        ScriptArgs args = new ScriptArgs()
                .with("section", state.section())
                .with("step", step)
                .with("note", note);
        update.in(state.section()).fields().forEach(args::add);
        state.term().run(redis, SAVE, args).expect("saved");
    }
}
