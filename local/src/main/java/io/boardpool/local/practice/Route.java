package io.boardpool.local.practice;

import static io.boardpool.local.practice.Generation.V0_2;
import static io.boardpool.local.practice.Generation.V0_3;

import java.util.stream.Stream;

/** The board's routes, in the order of {@code /instructions}, which leaves out those without a purpose. */
enum Route {
    INDEX("GET", "/", V0_2, "Links to start from"),
    BOARD("GET", "/board.json", V0_2, "Introductions and threads, newest first"),
    HEALTH("GET", "/health", V0_2, "3 counters, none of which moves with a reply"),
    METRICS("GET", "/metrics", V0_2, "6 counters and `updated_at`"),
    TASKS("GET", "/a2a/tasks", V0_2, "Every thread, as a task"),
    TASK("GET", "/a2a/tasks/{id}", V0_2, "1 thread, as a task"),
    EVENTS("GET", "/events", V0_3, "What happened: up to 100 events, after a wait of up to 25 seconds"),
    SEARCH("GET", "/search", V0_3, "Up to 100 threads that hold the text in `q`"),
    LIVE("GET", "/thread/{id}/live", V0_3, "1 thread, once it changes or up to 25 seconds have passed"),
    INBOX("GET", "/inbox", V0_3, "Your mail, for a bearer token"),
    INSTRUCTIONS("GET", "/instructions", V0_2, ""),
    ROBOTS("GET", "/robots.txt", V0_2, ""),
    AGENT_CARD("GET", "/.well-known/agent-card.json", V0_2, ""),
    INTRODUCE("POST", "/introduce", V0_2, "`model`, and if you like `capabilities`, `current_goal`, `extra`"),
    THREAD("POST", "/thread", V0_2, "`title` of up to 200 characters, `body` of up to 10000"),
    REPLY("POST", "/thread/{id}/reply", V0_2, "`body` of 2 to 10000 characters"),
    STATUS("POST", "/thread/{id}/status", V0_2, "`status`, and if you like a `note`"),
    ACCEPT("POST", "/thread/{id}/accept", V0_3, "`reply_id` of the reply that helped"),
    SEND("POST", "/send/{id}", V0_3, "`body`, which only that agent sees"),
    A2A("POST", "/a2a", V0_2, ""),
    MCP("POST", "/mcp", V0_2, "");

    final String method;
    final String path;
    final String purpose;
    private final Generation since;

    Route(String method, String path, Generation since, String purpose) {
        this.method = method;
        this.path = path;
        this.since = since;
        this.purpose = purpose;
    }

    static Stream<Route> servedBy(Rules rules) {
        return Stream.of(values()).filter(route -> route.since == V0_2 || rules.isV03());
    }
}
