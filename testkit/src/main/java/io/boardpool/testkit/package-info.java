/** Real servers that a test starts, breaks and throws away. Nothing here touches a Redis that was already running. */
@NullMarked
package io.boardpool.testkit;

import org.jspecify.annotations.NullMarked;
