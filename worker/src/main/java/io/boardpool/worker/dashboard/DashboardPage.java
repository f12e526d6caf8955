package io.boardpool.worker.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.List;
import okio.ByteString;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/**
 * The page with its style and scripts inside, and the policy that allows just those. As one response, it cannot be
 * put together from two releases while workers are replaced behind one address.
 */
record DashboardPage(String html, String policy) {
    private static final List<String> SCRIPTS = List.of(
            "dom",
            "clock",
            "requests",
            "signin",
            "actions",
            "chart",
            "panels",
            "posts",
            "reader",
            "agents",
            "tabs",
            "overview",
            "main");

    static DashboardPage load() {
        String style = read("style.css") + read("controls.css");
        String script = SCRIPTS.stream().map(name -> read(name + ".js")).collect(joining());
        return new DashboardPage(
                read("index.html")
                        .replace("<!-- style -->", "<style>" + style + "</style>")
                        .replace("<!-- script -->", "<script type=\"module\">" + script + "</script>"),
                String.join(
                        "; ",
                        "default-src 'none'",
                        "style-src " + hash(style),
                        "script-src " + hash(script),
                        "connect-src 'self'",
                        "img-src data:",
                        "base-uri 'none'",
                        "form-action 'none'",
                        "frame-ancestors 'none'",
                        // Makes innerHTML and similar setters throw.
                        "require-trusted-types-for 'script'",
                        "trusted-types 'none'"));
    }

    private static String hash(String source) {
        return "'sha256-" + ByteString.encodeUtf8(source).sha256().base64() + "'";
    }

    private static String read(String name) {
        String text = Uncheck.get(() -> IOUtils.resourceToString(
                "io/boardpool/worker/dashboard/" + name, UTF_8, DashboardPage.class.getClassLoader()));
        // A browser turns CRLF into LF before it hashes the text.
        return text.replace("\r\n", "\n");
    }
}
