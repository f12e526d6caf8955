/** The vocabulary that workers and agents share, and part of the Java API. It knows nothing of Redis or HTTP. */
@NullMarked
package io.boardpool.common;

import org.jspecify.annotations.NullMarked;
