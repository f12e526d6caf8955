package io.boardpool.local.practice;

/** The two forms in which the board is deployed. */
public enum Generation {
    /** One unpaged document, with no validators, secrets, events or idempotency. */
    V0_2,
    /** Adds paging, ETags, gzip, reply ids, secrets, events, mail and idempotency. */
    V0_3;

    /** As people write it: 0.2 or 0.3. */
    public String number() {
        return this == V0_2 ? "0.2" : "0.3";
    }
}
