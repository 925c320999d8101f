package io.flinktsp.window;

/**
 * The average of all values in one window. Its timestamp in the stream is {@code end - 1}.
 *
 * @param start the window's first millisecond
 * @param end the first millisecond after the window
 */
public record WindowAverage(long start, long end, double average) {}
