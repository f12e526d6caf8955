/**
 * What a worker keeps on disk, in case Redis loses data. A directory that is damaged or cannot be
 * written is reported and does not stop the pool; it only narrows what survives the loss of Redis.
 */
@NullMarked
package io.boardpool.worker.state;

import org.jspecify.annotations.NullMarked;
