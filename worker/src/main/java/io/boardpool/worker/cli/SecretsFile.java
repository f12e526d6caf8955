package io.boardpool.worker.cli;

import io.boardpool.common.internal.Json;
import io.boardpool.coordinator.secrets.Secret;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The form in which secrets are imported, exported and mounted: one JSON object from agent to secret. */
final class SecretsFile {
    private SecretsFile() {}

    /** No error quotes the file. */
    static List<Secret> read(Path file, String source) {
        ObjectNode json = Json.readObject(TextInput.read(file))
                .orElseThrow(() -> new UsageException(
                        TextInput.nameOf(file) + " is not a JSON object. Write it as {\"AGENT\": \"SECRET\"}."));
        List<Secret> secrets = new ArrayList<>();
        for (Map.Entry<String, JsonNode> entry : json.properties()) {
            JsonNode value = entry.getValue();
            UsageException.require(
                    value.isString() && Secret.fitsHeader(value.asString()),
                    TextInput.nameOf(file) + ": the secret of entry " + (secrets.size() + 1)
                            + " must be a string of ASCII characters, without spaces.");
            secrets.add(new Secret(entry.getKey(), value.asString(), source, 0));
        }
        return secrets;
    }

    static String write(List<Secret> secrets) {
        ObjectNode json = Json.object();
        secrets.forEach(secret -> json.put(secret.agent(), secret.value()));
        return Json.write(json);
    }
}
