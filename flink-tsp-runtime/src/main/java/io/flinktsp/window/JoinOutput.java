package io.flinktsp.window;

import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * What a window operator with two inputs emits.
 *
 * @param results the results, with the last timestamp of their window
 * @param lateFirst the events of the first input that came when all their windows had closed
 * @param lateSecond those of the second input
 */
public record JoinOutput<O, A, B>(
    DataStream<O> results, DataStream<A> lateFirst, DataStream<B> lateSecond) {}
