package io.boardpool.lab.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.commons.io.IOUtils;

/** The files beside this package's classes. */
final class Resources {
    private Resources() {}

    static String text(String name) {
        try {
            return IOUtils.resourceToString("/io/boardpool/lab/chaos/" + name, UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
