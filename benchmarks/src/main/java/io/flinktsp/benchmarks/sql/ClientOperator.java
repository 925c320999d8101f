package io.flinktsp.benchmarks.sql;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Workload;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;

/**
 * Hands batches to a {@link Client}. Right only while events come in order and nothing fails.
 *
 * @param <E> the type of the events
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class ClientOperator<E extends Workload.Event>
    extends AbstractStreamOperator<Outcome<E, Long>>
    implements OneInputStreamOperator<E, Outcome<E, Long>> {
  private static final long serialVersionUID = 1L;

  private final Client<E> client;
  private transient Connection database;
  private transient List<E> batch;

  ClientOperator(Client<E> client) {
    this.client = client;
  }

  @Override
  public void open() throws SQLException, IOException {
    database = client.open();
    batch = new ArrayList<>();
  }

  @Override
  public void processElement(StreamRecord<E> record) throws SQLException {
    batch.add(record.getValue());
    if (batch.size() == client.batchSize()) {
      flush();
    }
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    flush();
    super.processWatermark(watermark);
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(database, super::close);
  }

  private void flush() throws SQLException {
    long[] results = batch.isEmpty() ? new long[0] : client.run(database, batch);
    for (int at = 0; at < results.length; at++) {
      E event = batch.get(at);
      Outcome<E, Long> outcome =
          results[at] == Workload.REJECTED
              ? Outcome.rejected(event, event.index(), "rejected by the database")
              : Outcome.committed(event, event.index(), results[at]);
      output.collect(new StreamRecord<>(outcome, event.index()));
    }
    batch.clear();
  }
}
