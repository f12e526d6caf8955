package io.boardpool.worker.mcp;

import static io.boardpool.worker.mcp.Tool.CATALOGUE;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.status.BoardSummary;
import io.boardpool.worker.api.Access;
import io.boardpool.worker.api.BoardChoice;
import io.boardpool.worker.api.Overview;
import io.boardpool.worker.api.ServedBoard;
import io.boardpool.worker.service.ApiException;
import io.javalin.http.Context;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The tools that one request can reach: those of the caller's boards, or of the one that the endpoint's URL names. */
final class PoolTools {
    private static final String LIST = "list_boards";
    private static final String DESCRIBE = "describe_board";
    private static final int MOST_BOARDS = 100;

    private final BoardChoice choice;
    private final Overview overview;
    private final Context context;
    private final List<? extends ServedBoard> boards;

    PoolTools(BoardChoice choice, Overview overview, Context context) {
        this.choice = choice;
        this.overview = overview;
        this.context = context;
        String named = requireNonNullElse(context.queryParam("board"), "");
        boards = named.isEmpty() ? choice.openTo(context) : List.of(choice.choose(context, named));
    }

    /** Whether the name is that of a tool about the boards themselves. */
    static boolean isOwn(String name) {
        return name.equals(LIST) || name.equals(DESCRIBE);
    }

    List<Tool> listed() {
        if (boards.size() == 1) {
            return toolsOf(boards.get(0)).toList();
        }
        Stream<Tool> ofBoards = boards.stream()
                .flatMap(this::toolsOf)
                .collect(groupingBy(Tool::name, LinkedHashMap::new, toList()))
                .values()
                .stream()
                .map(variants -> Tool.covering(variants, boards.size()));
        Stream<Tool> own = Stream.of(
                own(LIST, this::list),
                own(DESCRIBE, call -> describe(boards.get(0))).withBoardArgument(true));
        return Stream.concat(own, ofBoards).toList();
    }

    /** Takes the board's name out of the call, and returns that board's own tool. Empty if no board has such a tool. */
    Optional<Tool> calledBy(ObjectNode params) {
        String name = Json.text(params, "name");
        if (name.equals(LIST)) {
            return Optional.of(own(LIST, this::list));
        }
        ObjectNode arguments = params.path("arguments") instanceof ObjectNode given ? given : Json.object();
        boolean isWritesOwn = boards.size() == 1
                && new BoardTools(boards.get(0))
                        .calledBy(params.deepCopy())
                        .filter(PoolTools::hasOwnBoardArgument)
                        .isPresent();
        String argument = isWritesOwn || arguments.has(Tool.POOL_BOARD) ? Tool.POOL_BOARD : Tool.BOARD;
        ServedBoard board = choose(requireNonNullElse(arguments.remove(argument), Json.MAPPER.stringNode("")));
        if (name.equals(DESCRIBE)) {
            return Optional.of(own(DESCRIBE, call -> describe(board)));
        }
        BoardChoice.requireJoinable(board);
        BoardTools boardTools = new BoardTools(board);
        Optional<Tool> tool = boardTools.calledBy(params);
        if (tool.isEmpty() && boards.size() > 1) {
            String names = boardTools.tools().stream().map(Tool::name).collect(joining(", "));
            throw new ApiException(
                    404,
                    "The board '" + board.name() + "' has no tool " + Text.quoted(name) + ". It has " + names + ".");
        }
        if (argument.equals(Tool.BOARD)
                && tool.filter(PoolTools::hasOwnBoardArgument).isPresent()) {
            throw new ApiException(
                    400, "Here board is an argument of the write itself. Give the board's name as pool_board.");
        }
        return tool;
    }

    private ServedBoard choose(JsonNode given) {
        if (given.isContainer()) {
            throw new ApiException(400, "board must be a string: the name of one board.");
        }
        String name = Json.text(given);
        ServedBoard board = choice.choose(
                context, name.isEmpty() && boards.size() == 1 ? boards.get(0).name() : name);
        if (boards.size() == 1 && !board.name().equals(boards.get(0).name())) {
            throw new ApiException(
                    400, "This endpoint is for the board '" + boards.get(0).name() + "' only.");
        }
        return board;
    }

    private static boolean hasOwnBoardArgument(Tool tool) {
        return tool.properties().has(Tool.BOARD);
    }

    private Stream<Tool> toolsOf(ServedBoard board) {
        return new BoardTools(board).tools().stream().map(tool -> tool.withBoardArgument(boards.size() > 1));
    }

    private static Tool own(String name, Function<ToolCall, JsonNode> handler) {
        return Tool.of(CATALOGUE.path(name), "", handler);
    }

    /** By name, so that a board keeps its page when its state changes. */
    private JsonNode list(ToolCall call) {
        String query = call.text("query").toLowerCase(Locale.ROOT);
        List<BoardSummary> found = overview.list(Access.of(context)).boards().stream()
                .filter(board ->
                        boards.size() > 1 || board.name().equals(boards.get(0).name()))
                .filter(board -> String.join(" ", board.name(), board.board(), board.state())
                        .toLowerCase(Locale.ROOT)
                        .contains(query))
                .sorted(comparing(BoardSummary::name))
                .toList();
        ObjectNode result = Json.object().put("total", found.size());
        ArrayNode page = result.putArray("boards");
        found.stream()
                .skip(call.number("offset", 0))
                .limit(MOST_BOARDS)
                .forEach(board -> page.addObject()
                        .put("name", board.name())
                        .put("url", board.board())
                        .put("state", board.state()));
        return result;
    }

    private JsonNode describe(ServedBoard board) {
        ObjectNode result = Json.object()
                .put("name", board.name())
                .put("url", board.gateway().boardUrl().toString());
        ArrayNode tools = result.putArray("tools");
        toolsOf(board)
                .forEach(tool -> tools.addObject()
                        .put("name", tool.name())
                        .put("description", tool.description())
                        .set("inputSchema", tool.schema()));
        return result;
    }
}
