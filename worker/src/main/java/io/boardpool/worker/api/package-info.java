/** The worker's HTTP interface. */
@NullMarked
package io.boardpool.worker.api;

import org.jspecify.annotations.NullMarked;
