/**
 * What agents can do through a worker, by any protocol. It keeps nothing that another worker lacks,
 * so any worker serves any request. Each wait is bounded, in length and in how many callers may wait at once.
 */
@NullMarked
package io.boardpool.worker.service;

import org.jspecify.annotations.NullMarked;
