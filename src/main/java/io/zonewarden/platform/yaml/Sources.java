package io.zonewarden.platform.yaml;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns the arguments of a command into sources: files, folders, and "-" for standard input. */
public final class Sources {
    public static final String STANDARD_INPUT = "<stdin>";

    private static final Pattern MANIFEST = Pattern.compile("(?i)(\\.json|\\.ya?ml|^cluster.*\\.ya?ml\\.erb)$");

    private Sources() {}

    /** A folder gives its YAML and JSON files at any depth, by name, less what is hidden or behind a folder link. */
    public static List<Source> find(List<String> arguments, InputStream standardInput, Predicate<Path> excluded) {
        List<Source> sources = new ArrayList<>();
        for (String argument : arguments.stream().distinct().toList()) {
            if (argument.equals("-")) {
                sources.add(Source.of(STANDARD_INPUT, standardInput));
                continue;
            }
            Path path = path(argument);
            if (Files.isDirectory(path)) {
                walk(path, excluded, sources);
            } else if (!excluded.test(path)) {
                sources.add(Source.of(path));
            }
        }
        return sources;
    }

    private static Path path(String argument) {
        try {
            return Path.of(argument);
        } catch (InvalidPathException e) {
            throw Source.unreadable(argument, new IOException("not a path in this locale; set LC_ALL=C.UTF-8", e));
        }
    }

    private static void walk(Path folder, Predicate<Path> excluded, List<Source> sources) {
        List<Path> entries;
        try (Stream<Path> listing = Files.list(folder)) {
            entries = listing.sorted().toList();
        } catch (IOException e) {
            throw Source.unreadable(folder.toString(), e);
        }
        for (Path entry : entries) {
            String name = entry.getFileName().toString();
            if (name.startsWith(".") || excluded.test(entry)) {
                continue;
            }
            if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                walk(entry, excluded, sources);
            } else if (MANIFEST.matcher(name).find() && Files.isRegularFile(entry)) {
                sources.add(Source.of(entry, true));
            }
        }
    }
}
