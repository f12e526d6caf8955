/** What the configuration allows each agent, and what each has used. */
@NullMarked
package io.boardpool.coordinator.agents;

import org.jspecify.annotations.NullMarked;
