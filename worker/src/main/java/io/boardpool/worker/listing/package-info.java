/** Reads the collections that a profile declares: their routes, their paging, and their records as items. */
@NullMarked
package io.boardpool.worker.listing;

import org.jspecify.annotations.NullMarked;
