package io.flinktsp.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs the jobs that read and write savepoints. */
record Offline(Cluster cluster, Configuration config) {
  /** Builds a job. */
  interface Steps {
    void addTo(StreamExecutionEnvironment env) throws Exception;
  }

  Offline(Cluster cluster, Backend backend) {
    this(cluster, Setup.on(backend).parallelism(2).withoutCheckpointing().configuration());
  }

  /** Leaves the choice of a backend to the library. */
  static Offline onAnyBackend(Cluster cluster) {
    return new Offline(cluster, new Configuration().set(CoreOptions.DEFAULT_PARALLELISM, 3));
  }

  <T> Offline with(ConfigOption<T> option, T value) {
    return new Offline(cluster, new Configuration(config).set(option, value));
  }

  StreamExecutionEnvironment environment() {
    return new StreamExecutionEnvironment(new Configuration(config));
  }

  void run(Steps steps) throws Exception {
    try (Job job = submit(steps)) {
      job.awaitSuccess();
    }
  }

  String failure(Steps steps) throws Exception {
    try (Job job = submit(steps)) {
      return job.awaitFailure();
    }
  }

  <K, V> List<StoredRow<K, V>> export(String path, String operator, Table<K, V> table)
      throws Exception {
    try (Stage stage = new Stage()) {
      run(env -> stage.sink("rows", Savepoint.open(env, path, operator).read(table)));
      return stage.values("rows");
    }
  }

  static <K, V> DataStream<StoredRow<K, V>> rows(
      StreamExecutionEnvironment env, Table<K, V> table, List<StoredRow<K, V>> rows) {
    return env.fromData(rows, StoredRow.type(table));
  }

  private Job submit(Steps steps) throws Exception {
    StreamExecutionEnvironment env = environment();
    steps.addTo(env);
    return cluster.submit(env);
  }
}
