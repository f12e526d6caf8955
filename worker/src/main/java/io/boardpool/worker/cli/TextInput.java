package io.boardpool.worker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a file or standard input as people save them: with or without a byte order mark, with any line ends. */
final class TextInput {
    static final Path STANDARD_INPUT = Path.of("-");

    private static final int LARGEST = 4 << 20;

    private TextInput() {}

    /** Line ends become LF, and those at the very end are dropped. */
    static String read(Path file) {
        try (InputStream in = file.equals(STANDARD_INPUT) ? System.in : Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(LARGEST + 1);
            UsageException.require(
                    bytes.length <= LARGEST, nameOf(file) + " is larger than 4 MiB. Is it the right one?");
            String text = decode(bytes).replace("\r\n", "\n").replace('\r', '\n');
            int end = text.length();
            while (end > 0 && text.charAt(end - 1) == '\n') {
                end--;
            }
            return text.substring(0, end);
        } catch (CharacterCodingException e) {
            throw new UsageException(nameOf(file) + " is not UTF-8 text. Save it as UTF-8.");
        } catch (NoSuchFileException e) {
            throw new UsageException("There is no file " + file + ".");
        } catch (IOException e) {
            throw new UsageException("Cannot read " + nameOf(file) + ". Check that it is a file, and its permissions.");
        }
    }

    static String nameOf(Path file) {
        return file.equals(STANDARD_INPUT) ? "Standard input" : file.toString();
    }

    private static String decode(byte[] bytes) throws CharacterCodingException {
        boolean utf16 =
                bytes.length >= 2 && (bytes[0] == (byte) 0xFF || bytes[0] == (byte) 0xFE) && (bytes[0] ^ bytes[1]) == 1;
        Charset charset = utf16 ? java.nio.charset.StandardCharsets.UTF_16 : UTF_8;
        String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        if (text.indexOf('\0') >= 0) {
            // UTF-16 without its mark, or not text at all.
            throw new CharacterCodingException();
        }
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }
}
