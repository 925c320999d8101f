package io.flinktsp.internal.flink;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Settings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;

/**
 * The events of a {@link Log}. An operator that takes this very stream runs them in log order. To
 * all else it is a stream in event time.
 */
public final class LogStream<T> extends DataStream<T> {
  final Log log;

  /** Each event with its partition. */
  final DataStream<Tuple2<T, Long>> located;

  public LogStream(Log log, DataStream<Tuple2<T, Long>> located, TypeInformation<T> type) {
    super(located.getExecutionEnvironment(), eventsOf(located, type));
    this.log = log;
    this.located = located;
  }

  /** Tells whether a stream comes from transactions, and all of those run in log order. */
  public static boolean isDecidedByLogs(DataStream<?> stream) {
    List<?> routers =
        stream.getTransformation().getTransitivePredecessors().stream()
            .map(
                step ->
                    step instanceof OneInputTransformation<?, ?> operator
                            && operator.getOperatorFactory()
                                instanceof SimpleOperatorFactory<?> factory
                        ? factory.getOperator()
                        : step)
            .filter(RouterOperator.class::isInstance)
            .toList();
    return !routers.isEmpty() && routers.stream().allMatch(LogRouterOperator.class::isInstance);
  }

  /**
   * Returns the logs of an operator's inputs in their order, or none. Throws if anything but those
   * logs could decide an outcome.
   */
  static List<Log> logsOf(Definition definition, List<Topology.RoutedStream> inputs) {
    List<Log> logs = new ArrayList<>();
    inputs.forEach(
        input -> {
          if (input.stream() instanceof LogStream<?> stream) {
            logs.add(stream.log);
          }
        });
    if (logs.isEmpty()) {
      return logs;
    }
    for (Topology.RoutedStream input : inputs) {
      refuseIf(
          !(input.stream() instanceof LogStream),
          definition,
          "the input of '%s' does not. Read that in log order too, and attach it with no operator between."
              .formatted(input.routing().names(definition)));
    }
    refuseIf(
        logs.stream().map(Log::name).distinct().count() < logs.size(),
        definition,
        "has one topic as two inputs. Give its stream to inputs() once, with all its functions.");
    Settings.Time time = definition.settings().time();
    refuseIf(
        time.byArrival(),
        definition,
        "%s is ARRIVAL, which a replay does not repeat. Leave it unset."
            .formatted(TspOptions.ORDER.key()));
    refuseIf(
        time.quietWaitMillis() != null,
        definition,
        "%s goes by a clock. Leave it unset: ticks do its work."
            .formatted(TspOptions.QUIET_WAIT.key()));
    refuseIf(
        time.runLateEvents(),
        definition,
        "%s is set. Leave it unset: nothing is late.".formatted(TspOptions.RUN_LATE_EVENTS.key()));
    refuseIf(
        time.frontierReset() != null,
        definition,
        "%s would run the past again. Leave it unset.".formatted(TspOptions.FRONTIER_RESET.key()));
    logs.sort(Comparator.comparing(Log::name));
    return logs;
  }

  private static void refuseIf(boolean isUnfit, Definition definition, String reason) {
    if (isUnfit) {
      throw new IllegalArgumentException(
          "'%s' runs in log order, but %s".formatted(definition.name(), reason));
    }
  }

  /** This joins the job only if something reads it. */
  private static <T> Transformation<T> eventsOf(
      DataStream<Tuple2<T, Long>> located, TypeInformation<T> type) {
    return new OneInputTransformation<>(
        located.getTransformation(),
        "Events",
        new StreamMap<Tuple2<T, Long>, T>(event -> event.f0),
        type,
        located.getParallelism(),
        located.getTransformation().isParallelismConfigured());
  }
}
