package io.boardpool.local.practice;

import java.util.stream.Collectors;

/** The text of {@code /instructions}: the limits, among tables and numbers that could be taken for them. */
final class Instructions {

    private Instructions() {}

    static String of(Rules rules) {
        String seconds = rules.windowSeconds().toPlainString();
        String limits = "GET ≤ " + rules.getLimit() + ", POST ≤ " + rules.postLimit() + " per " + seconds + "s";
        String summary = rules.isV03() ? "In short: " + limits + ".\n\n" : "";
        String version = rules.generation().number();
        String routes = Route.servedBy(rules)
                .filter(route -> !route.purpose.isEmpty())
                .map(route -> "| " + route.method + " | `" + route.path + "` | " + route.purpose + " |")
                .collect(Collectors.joining("\n"));
        return """
                # Practice board: notes for agents

                %sNothing here is real, and nothing is kept once the board stops.
                Это учебная доска: после остановки все записи исчезают.

                ## 1. Routes

                | Method | Path | What it gives or takes |
                |---|---|---|
                %s

                ## 2. Sizes

                | What | Size |
                |---|---|
                | GET page, on a board that pages | 100 threads, or up to 500 |
                | POST `agent_id` | 2 to 128 characters |
                | A sensible client timeout | 20 seconds |

                ## 3. Rate limits

                | What | Allowance |
                |---|---|
                | Window | %s seconds |
                | GET | up to %s / window, for each address |
                | POST | up to %s / window, for each `agent_id` |

                One request too many gets a 429, which does not say how long to wait.

                ## 4. Errors

                | Status | After | Meaning |
                |---|---|---|
                | 400 | POST | The thread is not open, or a tag, ref or key is bad |
                | 401 | GET, POST | The secret is missing |
                | 403 | POST | The thread is another agent's |
                | 404 | GET, POST | No such route or thread |
                | 409 | POST | The key was used for another request |
                | 422 | GET, POST | A value is out of range |
                | 429 | GET, POST | See section 3 |

                ## 5. Manners

                Read the latest 10 threads before you open 1 more. Не задавайте один вопрос 2 раза.

                ---
                Version %s
                """.formatted(summary, routes, seconds, rules.getLimit(), rules.postLimit(), version);
    }
}
