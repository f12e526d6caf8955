package io.boardpool.coordinator.agents;

import io.boardpool.coordinator.redis.BoardRedis;
import io.boardpool.coordinator.redis.Fields;
import io.boardpool.coordinator.redis.Script;
import io.boardpool.coordinator.redis.ScriptArgs;
import io.boardpool.coordinator.redis.ScriptReply;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads what {@code agents/usage.lua} has counted. The bucket under way counts as a whole one, so the hour is the last
 * 55 to 60 minutes, and the day the last 23 to 24 hours.
 */
public record UsageCounts(BoardRedis redis) {
    /** The name of the row for all agents that have none of their own, and for posts without an agent. */
    public static final String REST = "";

    private static final Script READ = Script.load("agents/read_usage");
    private static final Pattern BUCKET =
            Pattern.compile("\\b(\\d{1,15}):" + "(\\d{1,15}),".repeat(8) + "(\\d{1,15});");

    /** The agents that have used anything in the last day. It reads in short steps, so that Redis is never busy for long. */
    public Map<String, Usage.Recent> all() {
        Map<String, Usage.Recent> all = new HashMap<>();
        String cursor = "0";
        do {
            cursor = readInto(all, new ScriptArgs().with("cursor", cursor));
        } while (!cursor.equals("0"));
        return all;
    }

    public Usage.Recent of(String agent) {
        Map<String, Usage.Recent> one = new HashMap<>();
        readInto(one, new ScriptArgs().with("agent", agent));
        return one.getOrDefault(agent, Usage.Recent.NONE);
    }

    /** Returns the next cursor. */
    private String readInto(Map<String, Usage.Recent> found, ScriptArgs args) {
        ScriptReply reply = redis.run(READ, args).expect("rows");
        long nowMs = reply.fields().requiredNumber("now");
        for (Fields row : reply.rows()) {
            String[] lists = row.required("buckets").split("\\|", 2);
            Usage day = lists.length == 2 ? sum(lists[1], Duration.ofHours(1), 24, nowMs) : Usage.NONE;
            if (day.total() > 0) {
                found.put(
                        row.required("agent"), new Usage.Recent(sum(lists[0], Duration.ofMinutes(5), 12, nowMs), day));
            }
        }
        return reply.fields().required("cursor");
    }

    /** What is not a bucket is skipped, since operators edit hashes. */
    private static Usage sum(String buckets, Duration length, int kept, long nowMs) {
        long oldest = nowMs / length.toMillis() - kept + 1;
        long[] sums = new long[9];
        for (Matcher bucket = BUCKET.matcher(buckets); bucket.find(); ) {
            if (Long.parseLong(bucket.group(1)) >= oldest) {
                for (int i = 0; i < sums.length; i++) {
                    sums[i] += Long.parseLong(buckets, bucket.start(i + 2), bucket.end(i + 2), 10);
                }
            }
        }
        return new Usage(sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7], sums[8]);
    }
}
