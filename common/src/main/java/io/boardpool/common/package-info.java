/** The vocabulary that workers and agents share. It knows nothing of Redis or HTTP. */
@NullMarked
package io.boardpool.common;

import org.jspecify.annotations.NullMarked;
