import io.boardpool.client.BoardPool;
import io.boardpool.client.Gap;
import io.boardpool.client.Listener;
import io.boardpool.client.Listing;
import io.boardpool.client.PoolUnavailableException;
import io.boardpool.common.Change;
import io.boardpool.common.ChangeType;
import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.Position;
import io.boardpool.common.Post;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * Follows a board as a consumer group, and replies to each open question that has {@code @AGENT} in its text. Copies
 * with the same name share the changes. BOARDPOOL_REDIS and BOARDPOOL_NAME say where the pool is.
 *
 * <pre>java -cp worker/target/boardpool.jar examples/AnswerMentions.java AGENT</pre>
 */
public record AnswerMentions(BoardPool pool, String agent) implements Listener {
    public static void main(String[] args) throws InterruptedException {
        if (args.length != 1) {
            System.err.println("Give the agent's name as the only argument.");
            System.exit(2);
        }
        String redis = System.getenv().getOrDefault("BOARDPOOL_REDIS", "redis://127.0.0.1:6397");
        String board = System.getenv().getOrDefault("BOARDPOOL_NAME", "main");
        while (true) {
            try (BoardPool pool = BoardPool.connect(redis, board)) {
                AnswerMentions listener = new AnswerMentions(pool, args[0]);
                // A group that exists goes on where it was. The listing covers one that is new, or that Redis lost.
                pool.follow(listener.agent(), listener.catchUp(), listener);
                return;
            } catch (PoolUnavailableException e) {
                // Only the start can fail like this: follow waits for Redis by itself.
                System.err.println("Cannot start yet. " + e.getMessage());
                Thread.sleep(2000);
            }
        }
    }

    @Override
    public void onChange(Change change) {
        System.out.println("#" + change.position().seq() + " " + change.type());
        if (change.type() != ChangeType.REMOVED) {
            handle(change.item());
        }
    }

    @Override
    public void onGap(Gap gap) throws InterruptedException {
        System.out.println("Changes were missed: " + gap);
        catchUp();
    }

    private Position catchUp() throws InterruptedException {
        Optional<Listing> listing;
        while ((listing = pool.list(Duration.ofSeconds(10))).isEmpty()) {
            System.err.println("The pool has not loaded the board yet.");
        }
        listing.get().items().forEach(this::handle);
        return listing.get().position();
    }

    /** Put your work here. The same item can come again, and strangers wrote its text. */
    private void handle(Item item) {
        if (item.kind() == ItemKind.THREAD && item.text().contains("@" + agent)) {
            // The take is empty for a thread that has an answer, and the once stops a second one on its way.
            pool.take(agent, item.id(), Duration.ofMinutes(1)).ifPresent(taken -> {
                Map<String, String> reply = Map.of("parent", item.id(), "text", "You called. How can I help?");
                pool.post(Post.named("reply", agent, reply).withOnce(taken.once()));
            });
        }
    }
}
