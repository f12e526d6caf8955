package io.boardpool.worker.api;

import static java.util.stream.Collectors.joining;

import io.boardpool.common.internal.Text;
import io.boardpool.worker.service.ApiException;
import io.javalin.http.Context;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the board that a request is for. */
public record BoardChoice(ServedBoards boards) {
    private static final Pattern BOARD_ROUTE = Pattern.compile("/v1/boards/([^/]+)/.*");
    private static final String ATTRIBUTE = ServedBoard.class.getName();
    private static final int MOST_NAMES = 20;

    /** The board in the path of a request that has reached its route. */
    static ServedBoard of(Context context) {
        return found(context).orElseThrow();
    }

    /** Call it once, before the check of access, so that a request is checked and served by the same profile. */
    void lookUp(Context context) {
        Matcher route = BOARD_ROUTE.matcher(context.path());
        if (route.matches()) {
            boards.named(route.group(1)).ifPresent(board -> context.attribute(ATTRIBUTE, board));
        }
    }

    /** What {@link #lookUp} or {@link #choose} has found. */
    static Optional<ServedBoard> found(Context context) {
        return Optional.ofNullable(context.attribute(ATTRIBUTE));
    }

    /** Whether the caller's token opens the request's board, if it has one. That can end while the request waits. */
    static boolean isOpen(Context context) {
        return found(context)
                .map(board -> Access.of(context).opens(board.name()))
                .orElse(true);
    }

    /** Call it again after a wait, so that a token that was revoked meanwhile gets no answer. */
    public static void requireOpen(Context context) {
        found(context).ifPresent(board -> Access.of(context).requireOpens(board.name()));
    }

    /** The boards that the caller's token opens; at least one. */
    public List<? extends ServedBoard> openTo(Context context) {
        Access access = Access.of(context);
        List<? extends ServedBoard> open = boards.all().stream()
                .filter(board -> access.opens(board.name()))
                .toList();
        if (open.isEmpty()) {
            throw new ApiException(
                    403, "This worker serves none of the boards of " + Text.quoted(access.agent()) + ".");
        }
        return open;
    }

    /**
     * For a route whose path names no board. From then on the request counts against the board that is returned.
     *
     * @param name may be empty while just one is open to the caller
     */
    public ServedBoard choose(Context context, String name) {
        ServedBoard board =
                name.isEmpty() ? sole(context) : boards.named(name).orElseThrow(() -> unknown(context, name));
        Access.of(context).requireOpens(board.name());
        context.attribute(ATTRIBUTE, board);
        RequestLimits.usageOf(context).admit(context.method(), board.name());
        return board;
    }

    private ServedBoard sole(Context context) {
        List<? extends ServedBoard> open = openTo(context);
        if (open.size() > 1) {
            throw new ApiException(
                    400, "This worker serves several boards. Give board as one of: " + names(open) + ".");
        }
        return open.get(0);
    }

    /** Empty if the worker serves several boards. */
    String soleName() {
        List<? extends ServedBoard> all = boards.all();
        return all.size() == 1 ? all.get(0).name() : "";
    }

    /** An agent learns nothing of the boards that its token does not open, not even which exist. */
    ApiException unknown(Context context, String name) {
        Access.of(context).requireOpens(name);
        List<? extends ServedBoard> open = openTo(context);
        String served = open.size() == 1 ? "the board '" + open.get(0).name() + "'" : "the boards " + names(open);
        return new ApiException(404, "This worker serves " + served + ", not " + Text.quoted(name) + ".");
    }

    /** Refuses a request for a board that does not let this worker join. */
    public static void requireJoinable(ServedBoard board) {
        board.refusal().ifPresent(reason -> {
            throw ApiException.unavailable(reason);
        });
    }

    private static String names(List<? extends ServedBoard> all) {
        String rest = all.size() > MOST_NAMES ? " and " + (all.size() - MOST_NAMES) + " more" : "";
        return all.stream().limit(MOST_NAMES).map(ServedBoard::name).collect(joining(", ")) + rest;
    }
}
