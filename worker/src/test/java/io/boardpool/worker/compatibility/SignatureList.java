package io.boardpool.worker.compatibility;

import io.boardpool.client.BoardPool;
import io.boardpool.common.Post;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The public types and members of the two promised Java packages, as lines of the {@link Surface}. */
final class SignatureList {
    private SignatureList() {}

    static List<String> lines() throws Exception {
        List<String> lines = new ArrayList<>();
        for (Class<?> known : List.of(BoardPool.class, Post.class)) {
            for (String name : classesBeside(known)) {
                Class<?> type = Class.forName(name);
                if (Modifier.isPublic(type.getModifiers())) {
                    lines.addAll(lines(type));
                }
            }
        }
        return lines;
    }

    private static List<String> classesBeside(Class<?> known) throws Exception {
        Path source = Path.of(
                known.getProtectionDomain().getCodeSource().getLocation().toURI());
        String folder = known.getPackageName().replace('.', '/');
        try (FileSystem jar = Files.isDirectory(source) ? null : FileSystems.newFileSystem(source);
                Stream<Path> files = Files.list(jar == null ? source.resolve(folder) : jar.getPath(folder))) {
            return files.map(file -> known.getPackageName() + "." + file.getFileName())
                    .filter(name -> name.endsWith(".class"))
                    .map(name -> name.replaceFirst("\\.class$", ""))
                    .toList();
        }
    }

    private static List<String> lines(Class<?> type) {
        List<String> lines = new ArrayList<>(List.of(type.toGenericString()));
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                .forEach(parent -> lines.add(type.getName() + " is a " + parent.getName()));
        Stream.of(
                        Stream.of(type.getDeclaredConstructors()).map(Constructor::toGenericString),
                        Stream.of(type.getDeclaredMethods()).map(Method::toGenericString),
                        Stream.of(type.getDeclaredFields()).map(Field::toGenericString))
                .flatMap(members -> members)
                .filter(member -> member.startsWith("public "))
                .forEach(lines::add);
        if (type.isInterface()) {
            // One more abstract method would break every implementation.
            List<String> toImplement = Stream.of(type.getMethods())
                    .filter(method -> Modifier.isAbstract(method.getModifiers()))
                    .map(Method::getName)
                    .sorted()
                    .toList();
            lines.add(type.getName() + " leaves abstract " + toImplement);
        }
        return lines;
    }
}
