package io.flinktsp.examples.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.examples.processes.Loopback;
import java.io.IOException;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;

/** A Prometheus server on loopback, which scrapes the targets that are announced in a folder. */
final class Prometheus implements AutoCloseable {
  private static final String CONFIGURATION =
      """
      global: {scrape_interval: 1s, scrape_timeout: 1s, evaluation_interval: 1s}
      rule_files: ['%s']
      scrape_configs:
        - job_name: flink
          file_sd_configs: [{files: ['%s/*.json'], refresh_interval: 1s}]
      """;

  private final String address;
  private final Process server;

  Prometheus(Path folder, Path targets, Path rules) throws IOException {
    address = Loopback.ADDRESS + ":" + Loopback.freePort();
    Path configuration =
        Files.writeString(
            folder.resolve("prometheus.yml"),
            CONFIGURATION.formatted(rules.toAbsolutePath(), targets));
    server =
        new ProcessBuilder(
                "prometheus",
                "--config.file=" + configuration,
                "--storage.tsdb.path=" + folder.resolve("tsdb"),
                "--web.listen-address=" + address)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("prometheus.log").toFile())
            .start();
  }

  /** Returns the series that an expression has now. */
  JsonNode query(String expression) throws IOException {
    return get("query?query=" + URLEncoder.encode(expression, UTF_8)).path("result");
  }

  JsonNode rules() throws IOException {
    return get("rules").at("/groups/0/rules");
  }

  @Override
  public void close() {
    server.destroyForcibly().onExit().join();
  }

  private JsonNode get(String path) throws IOException {
    URI uri = URI.create("http://" + address + "/api/v1/" + path);
    try (var answer = uri.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new ObjectMapper().readTree(answer).path("data");
    }
  }
}
