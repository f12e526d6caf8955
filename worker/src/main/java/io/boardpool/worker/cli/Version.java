package io.boardpool.worker.cli;

import static java.util.Objects.requireNonNullElse;

import picocli.CommandLine;

/** The version that the jar was built as. */
final class Version implements CommandLine.IVersionProvider {
    static final String NUMBER = requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "dev");

    @Override
    public String[] getVersion() {
        return new String[] {"boardpool " + NUMBER};
    }
}
