package io.boardpool.worker.api;

/** Who may call a route. Where the pool asks for no token, a caller without one may read what the operator may. */
public enum Audience {
    /** Also those whom the pool does not let in. */
    EVERYONE,
    /** The operator and agents. The route must show an agent only what is its own, or the board's. */
    AGENTS,
    /** No agent. */
    OPERATOR,
    /** Whoever sends a token, even where the pool asks for none. The route must let an agent change only its own. */
    ANY_TOKEN,
    /** Whoever sends the pool's token, even where the pool asks for none. */
    POOL_TOKEN;

    boolean needsToken() {
        return this == ANY_TOKEN || this == POOL_TOKEN;
    }

    boolean admitsAgents() {
        return this != OPERATOR && this != POOL_TOKEN;
    }
}
