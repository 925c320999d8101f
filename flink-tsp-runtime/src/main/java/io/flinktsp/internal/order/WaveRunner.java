package io.flinktsp.internal.order;

/** Runs a wave and emits its records. */
@FunctionalInterface
public interface WaveRunner {
  void run(Wave wave) throws Exception;
}
