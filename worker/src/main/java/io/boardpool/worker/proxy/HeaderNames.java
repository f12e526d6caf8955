package io.boardpool.worker.proxy;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sorts headers by whom they concern. Names are in lower case. */
public final class HeaderNames {
    private static final Pattern OF_THE_CONNECTION =
            Pattern.compile("connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|content-length");
    private static final Pattern FOR_THE_POOL = Pattern.compile("host|expect|http2-settings|cookie2?|origin|x-pool-.*");
    private static final Pattern FROM_AN_INGRESS = Pattern.compile("forwarded|via|cdn-loop|x-scheme|remote-user"
            + "|(x-real|x-client|true-client|fastly-client)-ip|cf-(connecting-.*|ipcountry|ray|visitor|access-.*)"
            + "|(x-forwarded|x-original|x-envoy|x-auth-request|x-amzn-oidc|x-goog-iap|l5d|ssl-client)-.*"
            + "|x-amzn-trace-id|x-goog-authenticated-user-.*|x-ms-client-principal.*");

    /** A browser or an ingress would apply these to the pool's own origin. */
    private static final Pattern OF_THE_BOARDS_ORIGIN =
            Pattern.compile("server|set-cookie2?|access-control-.*|cross-origin-.*|alt-svc"
                    + "|content-security-policy.*|strict-transport-security|clear-site-data|refresh|nel|report-to|reporting-endpoints"
                    + "|service-worker-allowed|x-content-type-options|x-frame-options|x-accel-.*|x-sendfile|x-pool-.*");

    private static final Pattern IMPERSONAL =
            Pattern.compile("accept(-language|-encoding)?|user-agent|sec-fetch-mode|cache-control|pragma");

    private HeaderNames() {}

    /** The headers that these values of {@code Connection} declare to be for one hop. */
    public static Set<String> namedBy(List<String> connection) {
        return connection.stream()
                .flatMap(value -> Stream.of(value.toLowerCase(Locale.ROOT).split(",", -1)))
                .map(String::strip)
                .collect(Collectors.toSet());
    }

    static boolean isForTheBoard(String name) {
        return Stream.of(OF_THE_CONNECTION, FOR_THE_POOL, FROM_AN_INGRESS)
                .noneMatch(names -> names.matcher(name).matches());
    }

    static boolean isForTheCaller(String name) {
        return Stream.of(OF_THE_CONNECTION, OF_THE_BOARDS_ORIGIN)
                .noneMatch(names -> names.matcher(name).matches());
    }

    /** Whether a request's header is known to hold no credential. An API key can be in any other. */
    static boolean isImpersonal(String name) {
        return IMPERSONAL.matcher(name).matches();
    }
}
