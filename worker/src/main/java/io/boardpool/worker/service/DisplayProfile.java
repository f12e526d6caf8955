package io.boardpool.worker.service;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import io.boardpool.common.internal.Json;
import java.util.List;
import java.util.Map;

/**
 * What is shown of a kind of board's items, beside their common fields.
 *
 * @param details the fields of an item's data that the MCP tools show before its text, under their own names
 * @param introductionSummary the field of its data that stands for an introduction without title and text
 * @param names the names under which the MCP tools show common fields, where release 0.1.0 fixed others
 */
public record DisplayProfile(List<String> details, String introductionSummary, Map<String, String> names) {
    public static final DisplayProfile COMMON_FIELDS = new DisplayProfile(List.of(), "", Map.of());

    /** The text that stands for an item in a list. */
    public String headline(Item item) {
        String headline = item.kind() == ItemKind.REPLY || item.title().isEmpty() ? item.text() : item.title();
        return headline.isEmpty() && item.kind() == ItemKind.INTRODUCTION
                ? Json.text(Json.readObject(item.data()).orElseGet(Json::object), introductionSummary)
                : headline;
    }

    public String nameOf(String commonField) {
        return names.getOrDefault(commonField, commonField);
    }
}
