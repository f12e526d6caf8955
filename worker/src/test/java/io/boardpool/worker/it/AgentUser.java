package io.boardpool.worker.it;

import io.lettuce.core.api.sync.BaseRedisCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The Redis user of the shipped rule for agents. */
final class AgentUser {
    static final String PASSWORD = "an-agent";

    private AgentUser() {}

    static String rule() throws IOException {
        return Files.readString(Path.of("../deploy/redis/agent.acl")).strip();
    }

    static void create(BaseRedisCommands<String, String> admin) throws IOException {
        List<String> words = new ArrayList<>(Pattern.compile("\\(.*?\\)|\\S+")
                .matcher(rule() + " >" + PASSWORD)
                .results()
                .map(MatchResult::group)
                .toList());
        words.set(0, "SETUSER");
        acl(admin, words);
    }

    /** The same address, as this user. */
    static String uri(String address) {
        return address.replace("://", "://agent:" + PASSWORD + "@");
    }

    /** Redis's own verdict on a command, which is not run. Its words are separated by single spaces. */
    static boolean mayRun(BaseRedisCommands<String, String> admin, String command) {
        return acl(admin, List.of(("DRYRUN agent " + command).split(" ", -1))).equals("OK");
    }

    private static String acl(BaseRedisCommands<String, String> admin, List<String> words) {
        return admin.dispatch(
                CommandType.ACL,
                new StatusOutput<>(StringCodec.UTF8),
                new CommandArgs<>(StringCodec.UTF8).addValues(words));
    }
}
