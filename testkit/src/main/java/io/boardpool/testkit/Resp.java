package io.boardpool.testkit;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Finds where one command or reply ends, in RESP2 and RESP3. */
public final class Resp {
    private Resp() {}

    /** The bytes of the next whole value, as they came. */
    public static byte[] read(InputStream in) throws IOException {
        ByteArrayOutputStream value = new ByteArrayOutputStream();
        for (long missing = 1; missing > 0; missing--) {
            String line = copyLine(in, value);
            switch (line.charAt(0)) {
                case '$', '=', '!' -> copyString(in, value, count(line));
                case '*', '~', '>' -> missing += Math.max(0, count(line));
                case '%' -> missing += 2L * count(line);
                default -> {}
            }
        }
        return value.toByteArray();
    }

    private static int count(String line) {
        return Integer.parseInt(line.substring(1).strip());
    }

    private static String copyLine(InputStream in, ByteArrayOutputStream copy) throws IOException {
        StringBuilder line = new StringBuilder();
        int next;
        do {
            next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            copy.write(next);
            line.append((char) next);
        } while (next != '\n');
        return line.toString();
    }

    private static void copyString(InputStream in, ByteArrayOutputStream copy, int length) throws IOException {
        if (length >= 0) {
            byte[] bytes = in.readNBytes(length + 2);
            if (bytes.length < length + 2) {
                throw new EOFException();
            }
            copy.writeBytes(bytes);
        }
    }
}
