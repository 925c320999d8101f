package io.flinktsp.examples.workloads;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Operand;
import io.flinktsp.api.Operation;
import io.flinktsp.api.Operations;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * Grep and Sum: half of the queries sum a list of records, and half update one. An update mixes a
 * record's old value, other records and a salt, so no two updates commute. The result is the sum of
 * the values read or written.
 */
public final class GrepAndSum implements Workload<GrepAndSum.Query> {
  private static final long serialVersionUID = 1L;
  private static final String BAD_SALT = "the salt is negative";
  private static final long INITIAL = 1;
  private static final long MODULUS = 1_000_000_007;
  private static final Table<Long, Long> RECORDS =
      Table.of("records", Types.LONG, Types.LONG).withDefault(INITIAL);

  private final Knobs knobs;
  private final KeyPicker picker;

  /** Makes the workload. */
  public GrepAndSum(Knobs knobs) {
    this.knobs = knobs;
    this.picker = new KeyPicker(knobs);
  }

  /**
   * A list of operations.
   *
   * @param keys for each operation, its own key and then the others that it reads
   * @param reads the number of keys per operation
   */
  @SuppressWarnings("ArrayRecordComponent") // Flink would hand a list to Kryo.
  public record Query(long index, boolean updates, long[] keys, int reads, long salt)
      implements Event {}

  @Override
  public Knobs knobs() {
    return knobs;
  }

  @Override
  public List<Table<Long, ?>> tables() {
    return List.of(RECORDS);
  }

  @Override
  public Query event(long index) {
    Draws draws = new Draws(knobs.seed(), index);
    boolean doomed = draws.chance(knobs.abortRatio());
    boolean updates = draws.chance(0.5) || doomed;
    long[] keys = picker.keys(draws, knobs.length() * knobs.reads());
    return new Query(index, updates, keys, knobs.reads(), doomed ? -1 : draws.between(0, 999_999));
  }

  @Override
  public TransactionFunction<Query, Outcome<Query, Long>> function(Style style) {
    Cost cost = knobs.cost();
    var declared = TransactionFunction.named("grep", Query.class).preProcess(GrepAndSum::declare);
    return switch (style) {
      case PROCEDURE -> declared.procedure(Types.LONG, (query, tx) -> run(query, tx, cost));
      case OPERATIONS -> declared.operations(Types.LONG, (query, ops) -> plan(query, ops, cost));
    };
  }

  private static void declare(Query query, Keys keys) {
    for (int own = 0; own < query.keys.length; own += query.reads) {
      if (query.updates) {
        keys.write(RECORDS, query.keys[own]);
      } else {
        keys.read(RECORDS, query.keys[own]);
      }
      for (int other = own + 1; other < own + query.reads; other++) {
        keys.read(RECORDS, query.keys[other]);
      }
    }
  }

  private static @Nullable Long run(Query query, Transaction tx, Cost cost) {
    long sum = 0;
    for (int own = 0; own < query.keys.length; own += query.reads) {
      long others = 0;
      for (int other = own + 1; other < own + query.reads; other++) {
        others += tx.get(RECORDS, query.keys[other]);
      }
      long old = cost.spend(tx.get(RECORDS, query.keys[own]));
      if (query.updates) {
        long value = updated(old, others + query.salt);
        tx.put(RECORDS, query.keys[own], value);
        sum += value;
      } else {
        sum += old + others;
      }
    }
    return query.salt < 0 ? tx.abort(BAD_SALT) : Long.valueOf(sum);
  }

  private static Operand<Long> plan(Query query, Operations ops, Cost cost) {
    List<Operand<Long>> terms = new ArrayList<>();
    for (int own = 0; own < query.keys.length; own += query.reads) {
      Operand<Long> others = ops.constant(query.updates ? query.salt : 0);
      for (int other = own + 1; other < own + query.reads; other++) {
        others = others.with(ops.read(RECORDS, query.keys[other]), Long::sum);
      }
      if (!query.updates) {
        terms.add(ops.read(RECORDS, query.keys[own]).with(others, (old, n) -> cost.spend(old) + n));
        continue;
      }
      Operation<Long> update =
          ops.modify(RECORDS, query.keys[own], others, (old, n) -> updated(cost.spend(old), n));
      boolean isLast = own + query.reads == query.keys.length;
      terms.add(isLast ? update.ensure(value -> query.salt >= 0, BAD_SALT) : update);
    }
    return ops.all(terms).map(GrepAndSum::sum);
  }

  private static long updated(long old, long addend) {
    return (old * 31 + addend) % MODULUS;
  }

  private static long sum(List<Long> values) {
    long sum = 0;
    for (long value : values) {
      sum += value;
    }
    return sum;
  }

  @Override
  public Serial<Query> serial() {
    long[] records = new long[knobs.keys()];
    Arrays.fill(records, INITIAL);
    return query -> {
      if (query.salt < 0) {
        return REJECTED;
      }
      long sum = 0;
      for (int own = 0; own < query.keys.length; own += query.reads) {
        long read = 0;
        for (int n = 0; n < query.reads; n++) {
          read += records[(int) query.keys[own + n]];
        }
        if (query.updates) {
          int key = (int) query.keys[own];
          records[key] = (30 * records[key] + read + query.salt) % MODULUS;
          sum += records[key];
        } else {
          sum += read;
        }
      }
      return sum;
    };
  }
}
