package io.flinktsp.internal.order;

/**
 * Runs a wave and emits its records. If it {@linkplain Wave#isPaused pauses}, another call goes on
 * with it.
 */
@FunctionalInterface
public interface WaveRunner {
  void run(Wave wave) throws Exception;
}
