package io.flinktsp.benchmarks.sql;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Workload;
import java.io.IOException;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Runs a workload's events on a database, in their order and many to a commit. */
public interface Client<E> extends Serializable {
  /** Returns a connection to a database that has the tables and their first rows. */
  Connection open() throws SQLException, IOException;

  /** Returns each event's result, or {@link Workload#REJECTED}. */
  long[] run(Connection database, List<E> events) throws SQLException;

  /** Returns how many events go to one call of {@link #run} at most. */
  int batchSize();

  /** Returns the outcomes that this client gets for the events. */
  static <E extends Workload.Event> DataStream<Outcome<E, Long>> outcomes(
      DataStream<E> events, Client<E> client) {
    return events
        .transform("sql", Outcome.type(events.getType(), Types.LONG), new ClientOperator<>(client))
        .setParallelism(1);
  }
}
