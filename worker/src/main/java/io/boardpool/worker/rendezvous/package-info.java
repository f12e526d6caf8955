/**
 * All that is particular to the Agent Rendezvous Board: its routes and fields, its probes, the limits that it publishes,
 * how a post is recognised on it, and the shape in which the proxy serves its copy. The other packages reach it only
 * through {@link io.boardpool.worker.run.Profile}.
 */
@NullMarked
package io.boardpool.worker.rendezvous;

import org.jspecify.annotations.NullMarked;
