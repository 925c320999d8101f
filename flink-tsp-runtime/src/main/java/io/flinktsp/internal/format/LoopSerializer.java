package io.flinktsp.internal.format;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.exchange.LoanBatch;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.exchange.LoopMessage.Greeting;
import io.flinktsp.internal.exchange.LoopMessage.Stubs;
import io.flinktsp.internal.exchange.LoopMessage.Token;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.store.MovedRows;
import io.flinktsp.internal.store.Rows;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes what shards send each other. These bytes are never stored. */
public final class LoopSerializer extends WireSerializer<LoopMessage> {
  private static final long serialVersionUID = 1L;

  private static final int BATCH = 0;
  private static final int STUBS = 1;
  private static final int GREETING = 2;
  private static final int TOKEN = 3;
  private static final int TAKEN = 4;
  private static final int SCHEDULED = 5;
  private static final int CLEARED = 6;
  private static final int HANDOVER = 7;
  private static final int FETCH = 8;
  private static final int FETCHED = 9;
  private static final int WRITTEN = 10;

  // By table: for what is held of one row, and for some rows.
  private final List<TypeSerializer<Object>> values;
  private final List<ExcerptSerializer> excerpts;
  private final boolean[] ordered;

  private final List<TypeSerializer<Object>> events;

  private LoopSerializer(
      List<TypeSerializer<Object>> values, boolean[] ordered, List<TypeSerializer<Object>> events) {
    this.values = values;
    this.ordered = ordered;
    excerpts = values.stream().map(ExcerptSerializer::new).toList();
    this.events = events;
  }

  public static LoopSerializer of(Definition definition, SerializerConfig config) {
    Serializers serializers = new Serializers(definition, config);
    boolean[] ordered = new boolean[definition.tables().size()];
    for (int table = 0; table < ordered.length; table++) {
      ordered[table] = definition.tables().get(table).isOrdered();
    }
    return new LoopSerializer(
        IntStream.range(0, definition.tables().size())
            .mapToObj(table -> StoredValues.of(serializers, table))
            .toList(),
        ordered,
        serializers.events());
  }

  @Override
  public void serialize(LoopMessage message, DataOutputView out) throws IOException {
    if (message instanceof LoanBatch batch) {
      out.writeByte(BATCH);
      writeBatch(batch, out);
    } else if (message instanceof Stubs stubs) {
      out.writeByte(STUBS);
      out.writeInt(stubs.sender());
      writeBundle(stubs.bundle(), out);
    } else if (message instanceof LoopMessage.Scheduled scheduled) {
      out.writeByte(SCHEDULED);
      writeBundle(scheduled.stubs(), out);
    } else if (message instanceof LoopMessage.Cleared cleared) {
      out.writeByte(CLEARED);
      out.writeLong(cleared.timestamp());
      out.writeBoolean(cleared.complete());
    } else if (message instanceof LoopMessage.Handover handover) {
      out.writeByte(HANDOVER);
      out.writeInt(handover.sender());
      writeMoved(handover.moved(), out);
    } else if (message instanceof LoopMessage.Fetch fetch) {
      out.writeByte(FETCH);
      writeFetch(fetch, out);
    } else if (message instanceof LoopMessage.Fetched fetched) {
      out.writeByte(FETCHED);
      out.writeInt(fetched.request());
      out.writeInt(fetched.table());
      excerpts.get(fetched.table()).serialize(fetched.rows(), out);
    } else if (message instanceof LoopMessage.Written written) {
      out.writeByte(WRITTEN);
      out.writeInt(written.table());
      RowKeySerializer.write(written.key(), out);
      excerpts.get(written.table()).serialize(written.rows(), out);
    } else if (message instanceof LoopMessage.Taken) {
      out.writeByte(TAKEN);
    } else if (message instanceof Greeting greeting) {
      out.writeByte(GREETING);
      out.writeLong(greeting.frontier());
      ReadPoints.writeAll(greeting.reads(), out);
    } else {
      out.writeByte(TOKEN);
      out.writeUTF(((Token) message).id().toString());
    }
  }

  @Override
  public LoopMessage deserialize(DataInputView in) throws IOException {
    int tag = in.readByte();
    return switch (tag) {
      case BATCH -> readBatch(in);
      case STUBS -> new Stubs(in.readInt(), readBundle(in));
      case SCHEDULED -> new LoopMessage.Scheduled(readBundle(in));
      case CLEARED -> new LoopMessage.Cleared(in.readLong(), in.readBoolean());
      case HANDOVER -> new LoopMessage.Handover(in.readInt(), readMoved(in));
      case FETCH -> new LoopMessage.Fetch(in.readInt(), in.readInt(), readWanted(in));
      case WRITTEN -> readWritten(in);
      case FETCHED -> readFetched(in);
      case TAKEN -> new LoopMessage.Taken();
      case GREETING -> new Greeting(in.readLong(), ReadPoints.readAll(in));
      case TOKEN -> new Token(UUID.fromString(in.readUTF()));
      default -> throw new IOException("A message between shards has the unknown tag " + tag);
    };
  }

  @Override
  public TypeSerializer<LoopMessage> duplicate() {
    return new LoopSerializer(
        values.stream().map(TypeSerializer::duplicate).toList(),
        ordered,
        events.stream().map(TypeSerializer::duplicate).toList());
  }

  @Override
  protected List<?> parts() {
    return values;
  }

  private void writeBundle(Bundle bundle, DataOutputView out) throws IOException {
    VarInts.write(bundle.input(), out);
    WireBundles.write(bundle, events.get(bundle.input()), out);
  }

  private Bundle readBundle(DataInputView in) throws IOException {
    int input = VarInts.readInt(in);
    return WireBundles.read(input, events.get(input), in);
  }

  private static void writeFetch(LoopMessage.Fetch fetch, DataOutputView out) throws IOException {
    out.writeInt(fetch.sender());
    out.writeInt(fetch.request());
    LoopMessage.Wanted wanted = fetch.wanted();
    out.writeInt(wanted.table());
    RowKey key = wanted.key();
    out.writeBoolean(key != null);
    if (key != null) {
      RowKeySerializer.write(key, out);
    }
    ExcerptSerializer.writeRange(wanted.range(), out);
    out.writeBoolean(wanted.descending());
    out.writeInt(wanted.count());
  }

  private static LoopMessage.Wanted readWanted(DataInputView in) throws IOException {
    return new LoopMessage.Wanted(
        in.readInt(),
        in.readBoolean() ? RowKeySerializer.read(in) : null,
        ExcerptSerializer.readRange(in),
        in.readBoolean(),
        in.readInt());
  }

  private LoopMessage readWritten(DataInputView in) throws IOException {
    int table = in.readInt();
    return new LoopMessage.Written(
        table, RowKeySerializer.read(in), excerpts.get(table).deserialize(in));
  }

  private TypeSerializer<Object> loansOf(int table) {
    return ordered[table] ? excerpts.get(table) : values.get(table);
  }

  private LoopMessage readFetched(DataInputView in) throws IOException {
    int request = in.readInt();
    int table = in.readInt();
    return new LoopMessage.Fetched(request, table, excerpts.get(table).deserialize(in));
  }

  private void writeMoved(MovedRows moved, DataOutputView out) throws IOException {
    VarInts.write(moved.table(), out);
    VarInts.write(moved.rows().size(), out);
    for (int slot = 0; slot < moved.rows().size(); slot++) {
      RowKeySerializer.write(moved.rows().key(slot), out);
      values.get(moved.table()).serialize(moved.rows().value(slot), out);
    }
  }

  private MovedRows readMoved(DataInputView in) throws IOException {
    int table = VarInts.readInt(in);
    Rows rows = new Rows(false, 0);
    for (int count = VarInts.readInt(in); count > 0; count--) {
      RowKey key = RowKeySerializer.read(in);
      rows.set(rows.add(key.code(), key.body()), values.get(table).deserialize(in));
    }
    return new MovedRows(table, rows);
  }

  private void writeBatch(LoanBatch batch, DataOutputView out) throws IOException {
    int size = batch.size();
    LoanBatch.Flat flat = batch.flat();
    VarInts.write(batch.hops(), out);
    WireBundles.writeKeys(batch.keys(), out);
    Columns.write(flat.variants(), size, out);
    Columns.write(flat.tickets(), size, out);
    Columns.write(flat.uses(), size, out);
    Columns.write(flat.forms(), size, out);
    Columns.write(flat.numbers(), size, out);
    for (int row = 0; row < size; row++) {
      if (flat.forms()[row] == LoanBatch.OBJECT) {
        loansOf(batch.keys().table(row)).serialize(flat.objects()[row], out);
      }
    }
  }

  private LoanBatch readBatch(DataInputView in) throws IOException {
    long hops = VarInts.read(in);
    DeclaredKeys keys = WireBundles.readKeys(in);
    int size = keys.size();
    LoanBatch.Flat flat =
        new LoanBatch.Flat(
            Columns.readInts(size, in),
            Columns.readInts(size, in),
            Columns.readInts(size, in),
            Columns.readInts(size, in),
            Columns.readLongs(size, in),
            new Object[size]);
    for (int row = 0; row < size; row++) {
      if (flat.forms()[row] == LoanBatch.OBJECT) {
        flat.objects()[row] = loansOf(keys.table(row)).deserialize(in);
      }
    }
    LoanBatch batch = new LoanBatch(keys, flat);
    batch.setHops(hops);
    return batch;
  }
}
