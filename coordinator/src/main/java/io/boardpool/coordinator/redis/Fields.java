package io.boardpool.coordinator.redis;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The fields of a hash, a stream entry or a script's reply. */
public record Fields(Map<String, String> all) {

    static Fields ofPairs(List<?> pairs) {
        Map<String, String> all = new LinkedHashMap<>();
        for (int i = 0; i + 1 < pairs.size(); i += 2) {
            all.put((String) pairs.get(i), (String) pairs.get(i + 1));
        }
        return new Fields(all);
    }

    public boolean has(String name) {
        return all.containsKey(name);
    }

    /** For a field that the pool always writes. Throws if it is missing. */
    public String required(String name) {
        return optional(name).orElseThrow(() -> new IllegalStateException("Redis gave no field '" + name + "'"));
    }

    public long requiredNumber(String name) {
        return optionalNumber(name)
                .orElseThrow(() -> new IllegalStateException("Redis gave no number in the field '" + name + "'"));
    }

    public Optional<String> optional(String name) {
        return Optional.ofNullable(all.get(name));
    }

    /** Also empty if the field is no whole number, since operators edit hashes. */
    public Optional<Long> optionalNumber(String name) {
        try {
            return optional(name).map(Long::valueOf);
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    public String textOr(String name, String fallback) {
        return all.getOrDefault(name, fallback);
    }

    public long numberOr(String name, long fallback) {
        return optionalNumber(name).orElse(fallback);
    }
}
