package io.boardpool.worker.service;

import java.util.List;

/**
 * What is shown of a kind of board's items, besides their {@link io.boardpool.common.internal.ItemFields}.
 *
 * @param details the fields of an item's data that the MCP tools show under their own names
 * @param introductionSummary the field that the dashboard shows for an introduction, which has no title or text
 */
public record DisplayProfile(List<String> details, String introductionSummary) {}
