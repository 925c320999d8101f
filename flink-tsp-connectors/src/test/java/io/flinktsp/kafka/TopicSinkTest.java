package io.flinktsp.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.cluster.Setup;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

class TopicSinkTest {
  /** The first release used Flink's sink as it is, and its savepoints must find their operators. */
  @Test
  void itHasTheOperatorsOfFlinksOwnSink() {
    Brokers brokers = Brokers.at("never contacted");
    KafkaSink<String> flinks =
        KafkaSink.<String>builder()
            .setKafkaProducerConfig(brokers.properties())
            .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .setTransactionalIdPrefix("job/out")
            .setRecordSerializer((line, context, timestamp) -> null)
            .build();
    assertThat(
            operatorsOf(
                lines ->
                    KafkaOutput.to(brokers, "out", "job")
                        .write(lines, Payments.text(), Payments.text())))
        .hasSize(3)
        .isEqualTo(operatorsOf(lines -> lines.sinkTo(flinks).uid("tsp/kafka/to/out")));
  }

  private static List<String> operatorsOf(Consumer<DataStream<String>> sink) {
    var env = new StreamExecutionEnvironment(Setup.on(Setup.Backend.HEAP).configuration());
    sink.accept(env.fromData("a"));
    return env.getStreamGraph().getJobGraph().getVerticesSortedTopologicallyFromSources().stream()
        .flatMap(
            vertex ->
                vertex.getOperatorIDs().stream()
                    .map(ids -> ids.getGeneratedOperatorID().toString()))
        .toList();
  }
}
