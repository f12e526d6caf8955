/** Measures what docs/performance.md reports. It asserts nothing about speed. */
@NullMarked
package io.boardpool.lab.bench;

import org.jspecify.annotations.NullMarked;
