package io.flinktsp.savepoint;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.flink.savepoint.LogFiles;
import io.flinktsp.internal.flink.savepoint.LogReplay;
import io.flinktsp.internal.flink.savepoint.LogSink;
import io.flinktsp.internal.flink.savepoint.Rewrite;
import io.flinktsp.internal.log.BlockReader;
import io.flinktsp.internal.log.Command;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * A folder that records the order in which an operator has run. With a savepoint it rebuilds the
 * tables, even if that order came about by chance.
 *
 * <pre>{@code
 * CommandLog log = CommandLog.at("s3://bank/log");
 * log.record(builder.logCommands(LogScope.BORDER).build());
 *
 * // In another job:
 * log.replay(Savepoint.open(env, old, "bank"), List.of(accounts), List.of(transfer), rebuilt);
 * env.execute();
 * }</pre>
 */
public final class CommandLog {
  /**
   * One transaction that has run.
   *
   * @param event null for a follow-up in a log of {@link io.flinktsp.api.LogScope#BORDER}
   */
  public record Entry(
      String function, long timestamp, Outcome.Status status, @Nullable Object event) {}

  private final String folder;

  private CommandLog(String folder) {
    this.folder = folder;
  }

  /**
   * Names a folder on any of Flink's file systems. It holds the log of one run, with its restores
   * from the latest state.
   */
  public static CommandLog at(String folder) {
    if (folder.isBlank()) {
      throw new IllegalArgumentException("The folder of a command log must not be blank");
    }
    return new CommandLog(folder);
  }

  /**
   * Adds a sink to the operator's job. Each checkpoint commits the commands that it covers.
   *
   * @throws IllegalArgumentException if the operator was built without {@code logCommands}
   */
  public DataStreamSink<?> record(TransactionalOperator operator) throws IOException {
    return LogSink.attach(operator.name(), operator.commands(), folder);
  }

  /**
   * Adds a replay to the savepoint's job, which you then execute. It runs all that the log has
   * after the savepoint, and writes a new one with the operator's tables and pending follow-ups,
   * and with no other state. Its frontier is the last command's timestamp.
   *
   * <p>The job fails, and leaves no savepoint, if the log is cut short, damaged or of another run,
   * or if a transaction does not end as it did.
   *
   * @param functions those of the operator's inputs
   * @param path a new or empty folder
   */
  public void replay(
      Savepoint from,
      List<Table<?, ?>> tables,
      List<TransactionFunction<?, ?>> functions,
      String path)
      throws IOException {
    Rewrite.of(from.env(), from.stored())
        .replayTo(path, LogReplay.of(from.env(), from.stored(), folder, tables, functions));
  }

  /**
   * Checks the whole log, and then shows each entry in order, on this thread.
   *
   * @throws IOException if it is cut short, is damaged or has a gap
   */
  public void forEach(Consumer<Entry> action) throws IOException {
    try {
      LogFiles.read(
          folder,
          null,
          bytes -> {
            BlockReader block =
                new BlockReader(bytes, Thread.currentThread().getContextClassLoader());
            for (Command command = block.next(); command != null; command = block.next()) {
              action.accept(
                  new Entry(
                      block.functionOf(command),
                      command.timestamp(),
                      command.status(),
                      block.eventOf(command)));
            }
          });
    } catch (Exception e) {
      ExceptionUtils.rethrowIOException(e);
    }
  }
}
