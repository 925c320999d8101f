package io.flinktsp.benchmarks.scale;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.benchmarks.tpcc.Call;
import io.flinktsp.benchmarks.tpcc.Wholesale;
import io.flinktsp.examples.tpcc.Parameters;
import io.flinktsp.examples.tpcc.Schema;
import io.flinktsp.examples.tpcc.Tables;
import io.flinktsp.examples.workloads.Workload;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/** TPC-C's mix, from each warehouse's own terminals. */
final class TpccTraffic implements Traffic<Call> {
  private static final long serialVersionUID = 1L;
  private static final int WAREHOUSES_PER_SHARD = 10;

  /** Eighty whole warehouses, and the serial run that checks them, would take over 30 GB. */
  private static final int SHRINK = 10;

  private final int warehouses;
  private final Wholesale wholesale;

  TpccTraffic(int shards) {
    warehouses = WAREHOUSES_PER_SHARD * shards;
    wholesale = new Wholesale(Parameters.standard(warehouses, SHRINK, 1));
  }

  @Override
  public int origins() {
    return warehouses;
  }

  @Override
  public int sourceOf(int origin, int sources) {
    return TransactionalOperator.partitioner(Tables.NEXT_ORDERS, KEY_GROUPS)
        .partition(new Schema.DistrictKey(origin + 1, 1), sources);
  }

  @Override
  public Call event(long index, int origin) {
    return wholesale.call(index, origin + 1);
  }

  @Override
  public TypeInformation<Call> type() {
    return Wholesale.CALLS;
  }

  @Override
  public int eventsPerShard() {
    return 1_024;
  }

  @Override
  public DataStream<Outcome<Call, Long>> outcomes(DataStream<Call> calls) {
    return wholesale.runOn(calls);
  }

  @Override
  public Workload.Serial<Call> serial() {
    return wholesale.loop();
  }
}
