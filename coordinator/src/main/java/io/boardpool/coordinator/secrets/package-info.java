/**
 * The agents' secrets. The board shows each once and has no recovery, so a secret is never dropped or replaced
 * by accident. Whoever can read this Redis can read them all.
 */
@NullMarked
package io.boardpool.coordinator.secrets;

import org.jspecify.annotations.NullMarked;
