package io.boardpool.worker.state;

import io.boardpool.common.internal.Digests;
import io.boardpool.common.internal.Json;
import io.boardpool.common.internal.Text;
import io.boardpool.coordinator.secrets.Secret;
import io.boardpool.coordinator.secrets.Secrets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Keeps the agents' secrets both in Redis and in the state directory, so that either can be lost. */
public final class SecretMirror {
    private static final Logger LOG = LoggerFactory.getLogger(SecretMirror.class);

    private final Secrets secrets;
    private final StateDirectory directory;
    private final List<Secret> mounted;
    private final Map<String, Secret> known = new ConcurrentHashMap<>();
    private final Set<String> unsaved = ConcurrentHashMap.newKeySet();
    private String mirrored = "";
    private boolean mountedStored;

    /** {@code mounted} are those of {@code --secrets-file}. */
    public SecretMirror(Secrets secrets, StateDirectory directory, List<Secret> mounted) {
        this.secrets = secrets;
        this.directory = directory;
        this.mounted = mounted;
    }

    /** Writes a secret that the board has just issued to disk, which needs no Redis. {@link #share} comes next. */
    public void keep(Secret secret) {
        known.put(secret.agent(), secret);
        if (directory.write(fileOf(secret.agent()), Json.MAPPER.valueToTree(secret))) {
            unsaved.remove(secret.agent());
        } else {
            unsaved.add(secret.agent());
        }
    }

    public void share(Secret secret, Secrets.Rule rule) {
        secrets.put(List.of(secret), rule);
    }

    /** Gives Redis what it lacks. Runs on joining, before anything is sent. */
    void restore() {
        List<Secret> all = new ArrayList<>(known.values());
        directory
                .list("secret-*.json")
                .forEach(name -> directory.read(name, SecretMirror::parse).ifPresent(all::add));
        secrets.put(all, Secrets.Rule.IF_OUTRANKS);
        if (!mountedStored) {
            for (String agent : secrets.put(mounted, Secrets.Rule.OVER_MOUNTED)) {
                LOG.warn(
                        "--secrets-file has another secret for {} than the pool, which keeps its own."
                                + " To replace it, use boardpool secrets import --replace.",
                        Text.quoted(agent));
            }
            mountedStored = true;
        }
    }

    /** Copies to disk what other workers and operators have stored. */
    void mirror(String revision) {
        if (revision.equals(mirrored) && unsaved.isEmpty()) {
            return;
        }
        for (Secret secret : secrets.all()) {
            Secret own = known.get(secret.agent());
            boolean saved = !unsaved.contains(secret.agent()) && secret.equals(own);
            // An older one is what Redis holds between keep and share, or after it lost data.
            if (!saved && (own == null || !own.outranks(secret))) {
                Optional<Secret> onDisk = directory.read(fileOf(secret.agent()), SecretMirror::parse);
                if (onDisk.isEmpty() || !onDisk.get().outranks(secret)) {
                    keep(secret);
                }
            }
        }
        mirrored = revision;
    }

    /** One file an agent, so that workers that share the directory never overwrite each other's. */
    private static String fileOf(String agent) {
        return "secret-" + Digests.of(agent) + ".json";
    }

    private static Secret parse(JsonNode file) {
        return new Secret(
                file.required("agent").asString(),
                file.required("value").asString(),
                file.required("source").asString(),
                file.required("since_ms").asLong());
    }
}
