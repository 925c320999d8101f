package io.flinktsp.window;

import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * What a window operator with one input emits.
 *
 * @param results the results, each once, with the last timestamp of their window
 * @param late the events that came when all their windows had closed, with their own timestamps
 */
public record WindowOutput<O, T>(DataStream<O> results, DataStream<T> late) {}
