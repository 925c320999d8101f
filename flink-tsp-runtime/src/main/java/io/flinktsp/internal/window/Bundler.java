package io.flinktsp.internal.window;

import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Turns one input subtask's events into parcels of rows, so that Flink's cost for each record is
 * paid once for hundreds. It holds a pane's rows until a parcel is full or the watermark passes the
 * pane.
 *
 * <p>The store decides what is late, and then needs the events themselves. So originals travel with
 * all rows that might be late. While the bundler is <em>sure</em> that no store is ahead of its own
 * watermark, those are only the rows behind that watermark.
 */
public final class Bundler<T, K> {
  private static final int PARCEL_BYTES = 4096;
  private static final int MAX_HELD_BYTES = 4 << 20;

  private final WindowSpec<K, ?> plan;
  private final Input<T, K> input;
  private final int side;
  private final Content content;
  private final KeyCoder<K> keys;
  private final boolean hasTail;
  private final TypeSerializer<T> serializer;
  private final Consumer<byte[]> out;
  private final DataOutputSerializer tail = new DataOutputSerializer(64);
  private final NavigableMap<Long, Pane> panes = new TreeMap<>();

  /** The last event's pane, which is most likely the next one's too. */
  private @Nullable Pane recent;

  private long watermark = Long.MIN_VALUE;
  private boolean sure;
  private long heldBytes;

  public Bundler(
      WindowSpec<K, ?> plan,
      Input<T, K> input,
      int side,
      SerializerConfig config,
      Consumer<byte[]> out) {
    this.plan = plan;
    this.input = input;
    this.side = side;
    this.out = out;
    content = plan.computation().content();
    keys = new KeyCoder<>(plan.keyType(), plan.name());
    hasTail = content.layout(keys.hasBytes()).hasTail();
    serializer = input.type().createSerializer(config);
  }

  /** Takes an event, and keeps no reference to it. */
  public void add(T event, long timestamp) throws Exception {
    Pane pane = recent;
    if (pane == null || timestamp < pane.first || timestamp > pane.last) {
      pane = paneOf(timestamp);
    }
    K key = input.key().getKey(event);
    if (key == null) {
      throw new IllegalArgumentException(
          "The key selector of '%s' returned null for the event at %d"
              .formatted(plan.name(), timestamp));
    }
    tail.clear();
    long code = keys.encode(key, tail);
    if (pane.totals != null) {
      pane.hold(pane.totals.add(code, tail, input.value().of(event)));
    } else {
      pane.addRow(code, event, timestamp);
    }
    if (heldBytes > MAX_HELD_BYTES) {
      flush();
    }
  }

  /** Sends the panes that a watermark passes. The caller then sends the watermark. */
  public void advance(long newWatermark) {
    watermark = Math.max(watermark, newWatermark);
    while (!panes.isEmpty() && panes.firstEntry().getValue().last <= watermark) {
      panes.pollFirstEntry().getValue().flush();
      recent = null;
    }
  }

  /** Sends all that is held. */
  public void flush() {
    panes.values().forEach(Pane::flush);
    panes.clear();
    recent = null;
  }

  public long watermark() {
    return watermark;
  }

  public boolean isSure() {
    return sure;
  }

  /** Says whether no store is, or can get, ahead of this bundler's watermark. */
  public void setSure(boolean sure) {
    flush();
    this.sure = sure;
  }

  private Pane paneOf(long timestamp) {
    if (timestamp == Long.MIN_VALUE) {
      throw new IllegalArgumentException(
          ("An event of '%s' has no timestamp. Give its stream a WatermarkStrategy with a timestamp"
                  + " assigner.")
              .formatted(plan.name()));
    }
    if (Math.abs(timestamp) > Grid.MAX_MILLIS) {
      throw new IllegalArgumentException(
          "An event of '%s' has the timestamp %d, but windows reach from %d to %d"
              .formatted(plan.name(), timestamp, -Grid.MAX_MILLIS, Grid.MAX_MILLIS));
    }
    recent = panes.computeIfAbsent(plan.grid().paneOf(timestamp), Pane::new);
    return recent;
  }

  /** What is held for one pane. */
  private final class Pane {
    final long first;
    final long last;
    final @Nullable TotalsTable totals;
    final boolean mayBeLate;
    final @Nullable Outbox[] bySlice = new Outbox[plan.slices()];
    long bytes;

    Pane(long first) {
      this.first = first;
      last = first + plan.grid().paneSize() - 1;
      mayBeLate = !sure || last <= watermark;
      totals = content == Content.TOTALS && !mayBeLate ? new TotalsTable(keys.hasBytes()) : null;
      hold((long) bySlice.length * Integer.BYTES);
    }

    void addRow(long code, T event, long timestamp) throws Exception {
      Outbox outbox = outboxOf(code);
      int before = outbox.bytes();
      RowBuffer rows = outbox.rows;
      rows.putLong(code);
      if (content == Content.VALUE) {
        rows.putLong(input.value().of(event));
      } else if (content == Content.TOTALS) {
        TotalsTable.writeColumns(input.value().of(event), rows);
      } else {
        serializer.serialize(event, tail);
      }
      if (hasTail) {
        rows.putInt(tail.length());
        rows.put(tail.getSharedBuffer(), 0, tail.length());
      }
      if (outbox.originals != null) {
        outbox.originals.writeLong(timestamp);
        serializer.serialize(event, outbox.originals);
      }
      if (outbox.bytes() >= PARCEL_BYTES) {
        send(outbox);
      }
      hold(outbox.bytes() - before);
    }

    void hold(long moreBytes) {
      bytes += moreBytes;
      heldBytes += moreBytes;
    }

    void flush() {
      if (totals != null) {
        totals.forEachRow((code, row, from, length) -> outboxOf(code).rows.put(row, from, length));
      }
      for (Outbox outbox : bySlice) {
        if (outbox != null && outbox.bytes() > 0) {
          send(outbox);
        }
      }
      hold(-bytes);
    }

    private Outbox outboxOf(long code) {
      int slice = KeyCoder.sliceOf(code, bySlice.length);
      Outbox outbox = bySlice[slice];
      if (outbox == null) {
        outbox = new Outbox(slice, mayBeLate);
        bySlice[slice] = outbox;
      }
      return outbox;
    }

    private void send(Outbox outbox) {
      out.accept(Parcel.ofRows(outbox.slice, side, first, outbox.rows, outbox.originals));
      outbox.rows.clear();
      if (outbox.originals != null) {
        outbox.originals.clear();
      }
    }
  }

  /** The next parcel for one slice of a pane. */
  private static final class Outbox {
    final int slice;
    final RowBuffer rows = new RowBuffer(72);
    final @Nullable DataOutputSerializer originals;

    Outbox(int slice, boolean withOriginals) {
      this.slice = slice;
      originals = withOriginals ? new DataOutputSerializer(64) : null;
    }

    int bytes() {
      return rows.length() + (originals == null ? 0 : originals.length());
    }
  }
}
