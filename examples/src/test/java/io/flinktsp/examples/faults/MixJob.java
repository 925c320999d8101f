package io.flinktsp.examples.faults;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.LogScope;
import io.flinktsp.kafka.Brokers;
import io.flinktsp.kafka.KafkaOutput;
import io.flinktsp.savepoint.CommandLog;
import io.flinktsp.window.Windows;
import java.io.File;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;

/**
 * Runs the {@link Mix} and a window into exactly-once sinks for files and Kafka. Files in its
 * folder steer it.
 */
public final class MixJob {
  static final long WINDOW_MILLIS = 250;
  static final int WINDOW_KEYS = 5;

  /** Longer than any outage that a fault causes, so no transaction may be lost. */
  static final Duration TRANSACTION_TIMEOUT = Duration.ofMinutes(5);

  /** Until this file exists, the source is slowed so that it lasts for many faults. */
  static final String HURRY = "hurry";

  static final String SLOW_SINK = "slow-sink";
  static final String FAIL_CHECKPOINT = "fail-checkpoint";
  static final String STALL_CHECKPOINT = "stall-checkpoint";

  private MixJob() {}

  /**
   * Takes the folder, how many numbers to send, which is a multiple of 8, and whether to log. A
   * broker's address and a topic may follow. Without them the job loads no class of Kafka's
   * connector, which works on only one version of Flink.
   */
  @SuppressWarnings("unchecked") // union takes generic varargs.
  public static void main(String[] args) throws Exception {
    String folder = args[0];
    var env = StreamExecutionEnvironment.getExecutionEnvironment();
    var source =
        new DataGeneratorSource<>(
            index -> numberAt(index, folder), Long.parseLong(args[1]), Types.LONG);
    var watermarks =
        WatermarkStrategy.<Long>forBoundedOutOfOrderness(Duration.ofMillis(30))
            .withTimestampAssigner((n, previous) -> Mix.timestampOf(n));
    DataStream<Long> numbers =
        env.fromSource(source, watermarks, "numbers").uid("numbers").setParallelism(1).rebalance();

    var builder =
        TransactionalOperator.builder("mix")
            .tables(Mix.TABLES)
            .changes(Mix.ACCOUNTS)
            .reads(Mix.TOTAL);
    for (int i = 0; i < Mix.INPUTS.size(); i++) {
      int input = i;
      builder =
          builder.input(
              numbers.filter(n -> Mix.goesTo(input, n)).uid("input " + input),
              Mix.INPUTS.get(input));
    }
    boolean logs = Boolean.parseBoolean(args[2]);
    TransactionalOperator mix = (logs ? builder.logCommands(LogScope.ALL) : builder).build();
    if (logs) {
      CommandLog.at(folder + "/log").record(mix);
    }

    DataStream<String> lines =
        Windows.tumbling(Duration.ofMillis(WINDOW_MILLIS))
            .byKey(numbers, n -> n % WINDOW_KEYS, Types.LONG)
            .sum("sums", n -> n)
            .results()
            .map(sum -> windowLine(sum.start(), sum.key(), sum.value()), Types.STRING)
            .uid("window lines")
            .union(single(mix.changes(Mix.ACCOUNTS).map(Mix::line, Types.STRING), "change lines"))
            .union(single(mix.readings(Mix.TOTAL).map(Mix::line, Types.STRING), "total lines"));
    for (var function : Mix.FUNCTIONS) {
      lines = lines.union(mix.outcomes(function));
    }
    DataStream<String> output = lines.rebalance().map(new Saboteur(folder)).uid("saboteur");
    output
        .sinkTo(
            FileSink.forRowFormat(new Path(folder, "output"), new SimpleStringEncoder<String>())
                .withBucketAssigner(new BasePathBucketAssigner<>())
                .withRollingPolicy(OnCheckpointRollingPolicy.build())
                .build())
        .uid("files");
    if (args.length > 3) {
      Brokers brokers =
          Brokers.at(args[3])
              .with("transaction.timeout.ms", Long.toString(TRANSACTION_TIMEOUT.toMillis()));
      KafkaOutput.to(brokers, args[4], "mix").write(output, line -> null, new SimpleStringSchema());
    }
    env.execute("mix");
  }

  /**
   * Chains an operator to the merger at any parallelism of the job. Flink cannot restore an
   * unaligned checkpoint into a graph with other chains.
   */
  private static DataStream<String> single(SingleOutputStreamOperator<String> lines, String uid) {
    return lines.setParallelism(1).uid(uid);
  }

  /**
   * Numbers are out of order within each eight, and come at about 150 a second, which two cores
   * keep up with.
   */
  private static long numberAt(long index, String folder) throws InterruptedException {
    if (index % 8 == 0 && !new File(folder, HURRY).exists()) {
      Thread.sleep(50);
    }
    return index ^ 5;
  }

  static String windowLine(long start, long key, long sum) {
    return "window %d %d %d".formatted(start, key, sum);
  }

  /** Stands before the sink, and does what the files in the folder ask for. */
  private record Saboteur(String folder)
      implements MapFunction<String, String>, CheckpointedFunction {
    @Override
    public String map(String line) throws InterruptedException {
      if (new File(folder, SLOW_SINK).exists()) {
        Thread.sleep(20);
      }
      return line;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws InterruptedException {
      if (new File(folder, FAIL_CHECKPOINT).delete()) {
        throw new IllegalStateException("This checkpoint fails on purpose");
      }
      while (new File(folder, STALL_CHECKPOINT).exists()) {
        Thread.sleep(50);
      }
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {}
  }
}
