package io.boardpool.worker.cli;

import java.io.PrintWriter;
import java.security.SecureRandom;
import java.util.Base64;
import okio.ByteString;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "token",
        description = "Makes a token for an agent. It needs no pool, and stores nothing.",
        footer = "%nGive the first line to the agent. Put the second under the agent's name in the configuration.")
final class TokenCommand implements Runnable {
    /** So that a token never looks like a flag or like its digest, and a search for leaked ones can find it. */
    private static final String PREFIX = "bp_";

    @Spec
    private CommandSpec spec;

    @Override
    public void run() {
        byte[] random = new byte[32];
        new SecureRandom().nextBytes(random);
        String token = PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(random);
        PrintWriter out = spec.commandLine().getOut();
        out.println(token);
        out.println("token_sha256: " + ByteString.encodeUtf8(token).sha256().hex());
    }
}
