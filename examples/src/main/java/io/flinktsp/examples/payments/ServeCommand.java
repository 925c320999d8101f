package io.flinktsp.examples.payments;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.examples.local.LocalFlink;
import io.flinktsp.kafka.Brokers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/**
 * Runs the service in log order until it is stopped. With no snapshot to start from, it rebuilds
 * its tables from the topics.
 */
@Command(
    name = "serve",
    description = "Answers sign-ups, deposits and payments from Kafka, each at once.")
final class ServeCommand implements Callable<Integer> {
  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      required = true,
      description = "Brokers, with commas between them.")
  String servers = "";

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "A Flink setting, such as tsp.shards=2.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Override
  public Integer call() throws Exception {
    Path checkpoints = Files.createTempDirectory("payments");
    try {
      start(checkpoints).getJobExecutionResult().get();
    } finally {
      FileUtils.deleteDirectoryQuietly(checkpoints.toFile());
    }
    return ExitCode.OK;
  }

  JobClient start(Path checkpoints) throws Exception {
    Brokers brokers = Brokers.at(servers);
    createTopics(brokers);
    StreamExecutionEnvironment env =
        LocalFlink.environment(
            Map.of(
                "parallelism.default", "1",
                "restart-strategy.type", "none",
                "execution.checkpointing.interval", "10 s",
                "execution.checkpointing.dir", checkpoints.toUri().toString()),
            settings);
    TransactionalOperator.Builder builder =
        TransactionalOperator.builder("payments").tables(Tables.all());
    for (Endpoint<?, ?> endpoint : Endpoint.ALL) {
      builder = endpoint.addInput(builder, brokers, env);
    }
    TransactionalOperator service = builder.build();
    Endpoint.ALL.forEach(endpoint -> endpoint.addOutput(service, brokers));
    return env.executeAsync("payments");
  }

  private static void createTopics(Brokers brokers)
      throws ExecutionException, InterruptedException {
    try (Admin admin = Admin.create(brokers.properties())) {
      Set<String> existing = admin.listTopics().names().get();
      admin
          .createTopics(
              Endpoint.ALL.stream()
                  .flatMap(Endpoint::topics)
                  .filter(topic -> !existing.contains(topic.name()))
                  .toList())
          .all()
          .get();
    }
  }
}
