package io.boardpool.worker.poll;

import java.util.List;

/**
 * What a page said, since a 304 does not repeat it.
 *
 * @param next the target of the page after it, or empty
 * @param records how many it had
 * @param fields those of its items, if a scan needs them
 */
public record KnownPage(Validator validator, String next, int records, List<String> fields) {}
