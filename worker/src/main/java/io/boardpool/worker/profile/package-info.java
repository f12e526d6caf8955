/**
 * A profile as plain values: what its YAML says, and what the operator adds. Nothing here does I/O, and every value
 * has been checked by the time that it is made. {@link io.boardpool.worker.profile.Template} is the only way from a
 * value into a route or a header.
 */
@NullMarked
package io.boardpool.worker.profile;

import org.jspecify.annotations.NullMarked;
