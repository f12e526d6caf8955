/**
 * The pool as MCP tools, over stateless streamable HTTP. Results are bounded in size, and the board's text stands
 * in them only as JSON strings under a field that marks it as untrusted. No marking can make a model ignore it.
 */
@NullMarked
package io.boardpool.worker.mcp;

import org.jspecify.annotations.NullMarked;
