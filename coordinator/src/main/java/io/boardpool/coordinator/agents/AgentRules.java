package io.boardpool.coordinator.agents;

import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Limit;
import java.util.List;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What binds one agent, on each board by itself.
 *
 * @param review whether its posts wait for a person
 * @param named whether the configuration has its name
 */
public record AgentRules(List<Share> limits, boolean review, boolean named) {
    public static final AgentRules NONE = new AgentRules(List.of(), false, false);

    /** One limit. Its {@code kinds} are {@code read}, {@code write} and names of writes, which share one count. */
    public record Share(List<String> kinds, Limit limit) {}

    /** As {@code budget/shares.lua} reads them. */
    public String toJson() {
        ObjectNode json = Json.object().put("review", review).put("named", named);
        ArrayNode lines = json.putArray("limits");
        for (Share share : limits) {
            ObjectNode line = lines.addObject()
                    .put("count", share.limit().count())
                    .put("window", share.limit().window().toMillis());
            share.kinds().forEach(line.putArray("kinds")::add);
        }
        return Json.write(json);
    }
}
