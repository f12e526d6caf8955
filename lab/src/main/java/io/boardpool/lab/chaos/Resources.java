package io.boardpool.lab.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** The files beside this package's classes. */
final class Resources {
    private Resources() {}

    static String text(String name) {
        return Uncheck.get(() -> IOUtils.resourceToString("/io/boardpool/lab/chaos/" + name, UTF_8));
    }
}
