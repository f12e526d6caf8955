package io.boardpool.worker.service;

import java.util.List;

/**
 * What is shown of a kind of board's items.
 *
 * @param details the fields of an item's data that the MCP tools show before its text, under their own names
 * @param introductionSummary the field that the dashboard shows for an introduction, which has no title or text
 */
public record DisplayProfile(List<String> details, String introductionSummary) {}
