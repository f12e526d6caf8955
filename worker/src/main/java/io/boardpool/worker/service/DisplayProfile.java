package io.boardpool.worker.service;

import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.ItemFields;
import io.boardpool.common.internal.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * What is shown of a kind of board's items.
 *
 * @param details the fields of an item's data that the MCP tools show before its text, under their own names
 * @param introductionSummary the field that stands for an introduction, which has no title or text
 */
public record DisplayProfile(List<String> details, String introductionSummary) {
    /** The text that stands for an item in a list. */
    public String headline(ItemKind kind, JsonNode data) {
        return switch (kind) {
            case INTRODUCTION -> Json.text(data, introductionSummary);
            case THREAD -> ItemFields.of(data).title();
            case REPLY -> ItemFields.of(data).text();
        };
    }
}
