/**
 * Turns the text of a profile or a configuration into checked values. A mistake is a
 * {@link io.boardpool.worker.config.ConfigException} with its file, its line and what to change. The JSON Schemas
 * beside it say the same to editors, as far as a schema can. Opening a user's files is left to the commands.
 */
@NullMarked
package io.boardpool.worker.config;

import org.jspecify.annotations.NullMarked;
