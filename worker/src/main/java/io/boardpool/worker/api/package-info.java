/**
 * The worker's HTTP interface. Every request passes {@link io.boardpool.worker.api.AccessControl} first, and every
 * error is an RFC 9457 problem document. Each route names its {@link io.boardpool.worker.api.Audience}. An
 * agent's token acts as that agent only, and any other admitted caller can post as any agent.
 */
@NullMarked
package io.boardpool.worker.api;

import org.jspecify.annotations.NullMarked;
