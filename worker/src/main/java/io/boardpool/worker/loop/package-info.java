/** The threads of a process, and the repeating tasks that boards run on them. A task outlives any exception of its step. */
@NullMarked
package io.boardpool.worker.loop;

import org.jspecify.annotations.NullMarked;
