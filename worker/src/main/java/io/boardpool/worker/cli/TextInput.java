package io.boardpool.worker.cli;

import static io.boardpool.worker.cli.UsageException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Reads a file or standard input as people save them: with or without a byte order mark, with any line ends. */
final class TextInput {
    static final Path STANDARD_INPUT = Path.of("-");

    private static final int LARGEST_BYTES = 4 << 20;

    private TextInput() {}

    /** Line ends become LF, and those at the very end are dropped. */
    static String read(Path file) {
        try (InputStream in = file.equals(STANDARD_INPUT) ? System.in : Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(LARGEST_BYTES + 1);
            require(bytes.length <= LARGEST_BYTES, nameOf(file) + " is larger than 4 MiB. Is it the right one?");
            return decode(bytes).replaceAll("\r\n?", "\n").replaceFirst("(?<!\n)\n++\\z", "");
        } catch (CharacterCodingException e) {
            throw new UsageException(nameOf(file) + " is not UTF-8 text. Save it as UTF-8.");
        } catch (NoSuchFileException e) {
            throw new UsageException("There is no file " + file + ".");
        } catch (IOException e) {
            throw new UsageException("Cannot read " + nameOf(file) + ". Check that it is a file, and its permissions.");
        }
    }

    /** Reads the file that a flag names. If the parser refuses the text, its message follows the flag. */
    static <T> T parse(String flag, Path file, Function<String, T> parser) {
        return UsageException.parsing(flag + " ", () -> parser.apply(read(file)));
    }

    static String nameOf(Path file) {
        return file.equals(STANDARD_INPUT) ? "Standard input" : file.toString();
    }

    private static String decode(byte[] bytes) throws IOException {
        BOMInputStream in = BOMInputStream.builder()
                .setByteArray(bytes)
                .setByteOrderMarks(ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        CharsetDecoder strict =
                Charsets.toCharset(in.getBOMCharsetName(), UTF_8).newDecoder();
        String text = IOUtils.toString(new InputStreamReader(in, strict));
        if (text.indexOf('\0') >= 0) {
            // UTF-16 without its mark, or not text at all.
            throw new CharacterCodingException();
        }
        // UTF-8's mark, or the second one of a marked file that was converted to UTF-16.
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }
}
