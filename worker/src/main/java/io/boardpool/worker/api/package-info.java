/**
 * The worker's HTTP interface. Every request passes {@link io.boardpool.worker.api.AccessControl} first, and every
 * error is an RFC 9457 problem document. All admitted callers are one trust domain: each can post as any agent.
 */
@NullMarked
package io.boardpool.worker.api;

import org.jspecify.annotations.NullMarked;
