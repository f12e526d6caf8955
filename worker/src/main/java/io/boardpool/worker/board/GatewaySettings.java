package io.boardpool.worker.board;

/**
 * How to reach the board.
 *
 * @param maxBodyBytes the largest response body, after decompression
 */
public record GatewaySettings(BoardUrl url, String userAgent, int maxBodyBytes) {}
