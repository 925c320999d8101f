package io.flinktsp.benchmarks.scale;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The processor time of a JVM on Linux: that of its compiler threads, and all the rest. */
record CpuTime(long workNanos, long compilerNanos) {
  static CpuTime of(long pid) throws IOException {
    long compiler = 0;
    try (DirectoryStream<Path> threads =
        Files.newDirectoryStream(Path.of("/proc", Long.toString(pid), "task"))) {
      for (Path thread : threads) {
        if (isCompiler(thread)) {
          compiler +=
              Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
        }
      }
    }
    Duration all =
        ProcessHandle.of(pid).flatMap(process -> process.info().totalCpuDuration()).orElseThrow();
    return new CpuTime(all.toNanos() - compiler, compiler);
  }

  CpuTime minus(CpuTime earlier) {
    return new CpuTime(workNanos - earlier.workNanos, compilerNanos - earlier.compilerNanos);
  }

  private static boolean isCompiler(Path thread) {
    try {
      return Files.readString(thread.resolve("comm")).matches("(?s)C[12] Compiler.*");
    } catch (IOException ended) {
      return false;
    }
  }
}
