/**
 * Events from Kafka, and outcomes and changes to it, exactly once. These are thin helpers on
 * Flink's own connector, which a job that uses them must add to its dependencies.
 */
@NullMarked
package io.flinktsp.kafka;

import org.jspecify.annotations.NullMarked;
