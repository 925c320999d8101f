package io.flinktsp.examples.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each Java sample in the manual compiles, as the body of a method in a {@link Scene}. */
class SamplesTest {
  private static final Pattern SAMPLE =
      Pattern.compile("^```java\n(.*?)^```", Pattern.DOTALL | Pattern.MULTILINE);
  private static final String CLASS =
      """
      package io.flinktsp.examples.docs;
      import static org.junit.jupiter.api.Assertions.*;
      import io.flinktsp.*;
      import io.flinktsp.api.*;
      import io.flinktsp.examples.workloads.*;
      import io.flinktsp.kafka.*;
      import io.flinktsp.savepoint.*;
      import io.flinktsp.sql.*;
      import io.flinktsp.window.*;
      import java.time.*;
      import java.util.*;
      import org.apache.flink.api.common.eventtime.*;
      import org.apache.flink.api.common.typeinfo.*;
      import org.apache.flink.streaming.api.datastream.*;
      class %s extends Scene { void sample() throws Exception {
      %s}}
      """;

  @TempDir Path folder;

  @Test
  void allCompile() throws IOException {
    List<Path> sources = new ArrayList<>();
    try (var pages = Files.newDirectoryStream(Path.of("../docs"), "*.md")) {
      for (Path page : pages) {
        if (page.endsWith("tutorial.md")) {
          continue; // It has whole files, which .ci/install builds and runs.
        }
        for (MatchResult sample : SAMPLE.matcher(Files.readString(page)).results().toList()) {
          String name = page.getFileName().toString().replaceAll("\\W", "_") + sources.size();
          sources.add(
              Files.writeString(
                  folder.resolve(name + ".java"), CLASS.formatted(name, sample.group(1))));
        }
      }
    }
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    StringWriter errors = new StringWriter();
    try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, null)) {
      List<String> options = List.of("-proc:none", "-d", folder.toString());
      boolean compiled =
          javac
              .getTask(
                  errors, files, null, options, null, files.getJavaFileObjectsFromPaths(sources))
              .call();

      assertThat(compiled).as(errors.toString()).isTrue();
    }
    assertThat(sources).hasSizeGreaterThan(20);
  }
}
