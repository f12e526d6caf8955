package io.boardpool.worker.board;

import io.boardpool.worker.profile.AnswerRule;
import java.util.List;
import java.util.function.Function;

/**
 * How to reach the board.
 *
 * @param maxBodyBytes the largest response body, after decompression
 * @param answers gives the profile's rules for the answer to a write of that name, or with the empty name to any request
 */
public record GatewaySettings(
        BoardUrl url, String userAgent, int maxBodyBytes, Function<String, List<AnswerRule>> answers) {}
