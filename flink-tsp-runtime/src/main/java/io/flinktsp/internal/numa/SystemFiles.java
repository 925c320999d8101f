package io.flinktsp.internal.numa;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Reads {@code /sys} and {@code /proc}. Kernels, containers and other systems leave files out, so
 * one that is missing, unreadable or damaged gives nothing, and the caller says what that means.
 */
public final class SystemFiles {
  private final Path root;

  /** Reads absolute paths as if they were under the given folder. */
  public SystemFiles(Path root) {
    this.root = root;
  }

  /** Returns a whole file, parsed by what throws an {@link IllegalArgumentException} on damage. */
  public <T> Optional<T> read(String path, Function<String, T> parser) {
    try (BufferedReader reader = open(path)) {
      return Optional.of(parser.apply(reader.lines().collect(Collectors.joining("\n")).strip()));
    } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Returns what follows the colon in the first line that has the given name before it. */
  public <T> Optional<T> field(String path, String name, Function<String, T> parser) {
    try (BufferedReader reader = open(path)) {
      return reader
          .lines()
          .map(line -> line.split(":", 2))
          .filter(parts -> parts.length == 2 && parts[0].strip().equals(name))
          .findFirst()
          .map(parts -> parser.apply(parts[1].strip()));
    } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  public Optional<Long> number(String path) {
    return read(path, Long::parseLong);
  }

  Optional<BitSet> ids(String path) {
    return read(path, IdList::parse);
  }

  List<String> lines(String path) {
    return read(path, text -> text.lines().toList()).orElse(List.of());
  }

  /** Not through a channel, which an interrupt would close. */
  private BufferedReader open(String path) throws IOException {
    return new BufferedReader(
        new FileReader(new File(root.toFile(), path), StandardCharsets.UTF_8));
  }
}
