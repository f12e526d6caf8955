package io.boardpool.worker.proxy;

import io.boardpool.common.internal.Method;
import java.util.List;

/**
 * What a request counts against.
 *
 * @param account empty for the pool's own
 * @param writes the names of the profile's writes that it may be
 */
record Charge(Method method, String account, List<String> writes) {
    static Charge of(Method method) {
        return new Charge(method, "", List.of());
    }

    /** As the budget names them: the empty name stands for a request that is none of the writes. */
    List<String> writeNames() {
        return writes.isEmpty() ? List.of("") : writes;
    }
}
