/**
 * Prometheus metrics, made from the status at each scrape. Every worker reports the pool's figures as well as its
 * own, so take their maximum and not their sum. No label holds a path, any board text, or an agent that the
 * configuration does not name.
 */
@NullMarked
package io.boardpool.worker.metrics;

import org.jspecify.annotations.NullMarked;
