/**
 * Shows that what each release stored opens whole, and that what it offered is still there. The recordings are under
 * {@code src/test/resources/releases}; docs/testing.md says how to add one.
 *
 * <p>{@code ReleaseRecorder} and the classes that it uses also run on the jar of an old release. They may use only the
 * JDK, Jackson, Lettuce, picocli and the pool's public Java API.
 */
@NullMarked
package io.boardpool.worker.compatibility;

import org.jspecify.annotations.NullMarked;
