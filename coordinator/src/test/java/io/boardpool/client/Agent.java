package io.boardpool.client;

import static io.boardpool.testkit.Await.eventually;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Change;
import io.boardpool.common.Position;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;

/** A member of the group {@code g}, on a thread of its own, that records all it is told. */
final class Agent implements Listener {
    interface Reaction {
        void to(String told) throws Exception;
    }

    final List<String> told = new CopyOnWriteArrayList<>();
    final FutureTask<Boolean> following;
    final Thread thread;
    private final Reaction reaction;

    private Agent(BoardPool client, Position from, Reaction reaction) {
        this.reaction = reaction;
        following = new FutureTask<>(() -> {
            client.follow("g", from, this);
            return true;
        });
        thread = new Thread(following);
    }

    static Agent start(BoardPool client, Position from, Reaction reaction) {
        Agent agent = new Agent(client, from, reaction);
        agent.thread.setDaemon(true);
        agent.thread.start();
        return agent;
    }

    void awaitTold(String... all) {
        eventually().untilAsserted(() -> assertThat(told).containsExactly(all));
    }

    @Override
    public void onChange(Change change) throws Exception {
        hear(requireNonNull(change.item()).id());
    }

    @Override
    public void onGap(Gap gap) throws Exception {
        hear(gap.name());
    }

    @Override
    public void onSetAside(Change change) {
        told.add("aside " + requireNonNull(change.item()).id());
        throw new IllegalStateException("This must not stop the member.");
    }

    private void hear(String word) throws Exception {
        told.add(word);
        reaction.to(word);
    }
}
