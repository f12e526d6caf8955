package io.boardpool.worker.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** PEM files from the JDK's keytool: an authority, what it signed for 127.0.0.1, and an authority that signed nothing. */
public record Certificates(Path authority, Path certificate, Path key, Path otherAuthority) {
    private static final String PASSWORD = "throw-away";

    public static Certificates make(Path directory) throws IOException, GeneralSecurityException {
        Path file = directory.resolve("keys.p12");
        generate(file, "authority", "-ext", "bc:c");
        generate(file, "other", "-ext", "bc:c");
        generate(file, "server", "-ext", "san=ip:127.0.0.1", "-signer", "authority");
        KeyStore keys = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        return new Certificates(
                certificate(keys, "authority", directory),
                certificate(keys, "server", directory),
                pem(
                        directory.resolve("server.key"),
                        "PRIVATE KEY",
                        keys.getKey("server", PASSWORD.toCharArray()).getEncoded()),
                certificate(keys, "other", directory));
    }

    /** For a server that shows the signed certificate. */
    public SSLContext serverContext() throws IOException, GeneralSecurityException {
        KeyStore all = KeyStore.getInstance(key.resolveSibling("keys.p12").toFile(), PASSWORD.toCharArray());
        all.deleteEntry("authority");
        all.deleteEntry("other");
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(all, PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }

    private static void generate(Path file, String alias, String... more) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-J-XX:TieredStopAtLevel=1",
                "-genkeypair"));
        command.addAll(List.of("-keyalg", "EC", "-alias", alias, "-dname", "CN=" + alias, "-startdate", "-1d"));
        command.addAll(List.of("-keystore", file.toString(), "-storepass", PASSWORD));
        command.addAll(List.of(more));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String said = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.onExit().join().exitValue()).as(said).isZero();
    }

    private static Path certificate(KeyStore keys, String alias, Path directory)
            throws IOException, GeneralSecurityException {
        return pem(
                directory.resolve(alias + ".pem"),
                "CERTIFICATE",
                keys.getCertificate(alias).getEncoded());
    }

    private static Path pem(Path file, String kind, byte[] content) throws IOException {
        String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        return Files.writeString(file, "-----BEGIN " + kind + "-----\n" + text + "\n-----END " + kind + "-----\n");
    }
}
