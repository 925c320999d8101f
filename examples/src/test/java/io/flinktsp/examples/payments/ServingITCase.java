package io.flinktsp.examples.payments;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.examples.Examples;
import io.flinktsp.kafka.Broker;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(240)
class ServingITCase {
  @Test
  void aCallerIsAnsweredAndAServiceThatStartsAfreshKnowsTheSame(@TempDir Path checkpoints)
      throws Exception {
    try (Broker broker = new Broker()) {
      ServeCommand serve = new ServeCommand();
      serve.servers = broker.address();
      JobClient first = serve.start(checkpoints);
      try (var admin = broker.admin()) {
        Broker.await("the topics", () -> admin.listTopics().names().get().size() == 6);
      }
      assertThat(ask(broker, "sign-up 1 ann@example.org")).isEqualTo("COMMITTED");
      assertThat(ask(broker, "sign-up 2 bob@example.org")).isEqualTo("COMMITTED");
      assertThat(ask(broker, "deposit 1 500")).isEqualTo("COMMITTED: the balance is 500 cents");
      assertThat(ask(broker, "--id rent pay 1 bob@example.org 300"))
          .isEqualTo("COMMITTED: the balance is 200 cents");
      first.cancel().get();

      serve.settings.put("tsp.shards", "2");
      JobClient second = serve.start(checkpoints);
      assertThat(ask(broker, "--id rent pay 1 bob@example.org 300"))
          .isEqualTo("COMMITTED: the balance is 200 cents");
      assertThat(ask(broker, "pay 1 bob@example.org 300"))
          .isEqualTo("REJECTED: insufficient funds");
      second.cancel().get();
    }
  }

  private static String ask(Broker broker, String request) {
    StringWriter printed = new StringWriter();
    PrintWriter writer = new PrintWriter(printed);
    var unused =
        Examples.commandLine()
            .setOut(writer)
            .setErr(writer)
            .execute(("payments ask --kafka " + broker.address() + " " + request).split(" ", -1));
    return printed.toString().strip();
  }
}
