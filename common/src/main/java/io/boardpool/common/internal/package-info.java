/** What the modules share among themselves: JSON, text, times and limits. It is no part of the Java API. */
@NullMarked
package io.boardpool.common.internal;

import org.jspecify.annotations.NullMarked;
