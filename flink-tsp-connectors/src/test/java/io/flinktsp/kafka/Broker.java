package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/**
 * A real Kafka server in this process, on the loopback interface. Kafka's own test kit is not used,
 * since it binds its controller to all interfaces.
 */
public final class Broker implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";

  /** Turns a hang into a failure. No test comes near it. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Path folder;
  private final String address;
  private final Properties settings = new Properties();
  private KafkaRaftServer server;
  private volatile long clockErrorMillis;

  public Broker() {
    try {
      folder = Files.createTempDirectory("flink-tsp-broker");
      int port = freePort(20_000);
      address = LOOPBACK + ":" + port;
      configure(LOOPBACK + ":" + freePort(25_000));
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setClusterId(Uuid.randomUuid().toString())
          .setNodeId(1)
          .setControllerListenerName("CONTROLLER")
          .addDirectory(folder.toString())
          .setMetadataLogDirectory(folder.toString())
          .run();
      start();
    } catch (Exception e) {
      throw new IllegalStateException("The broker did not start", e);
    }
  }

  public String address() {
    return address;
  }

  public Brokers brokers() {
    return Brokers.at(address);
  }

  /** Stops the server, and starts a new one on its files and ports. */
  public void restart() {
    stop();
    start();
  }

  /** Makes the broker's clock wrong by so much, until the next call. */
  public void setClockError(Duration error) {
    clockErrorMillis = error.toMillis();
  }

  public Admin admin() {
    return Admin.create(brokers().properties());
  }

  public void createTopic(String name, int partitions) throws Exception {
    create(new NewTopic(name, partitions, (short) 1));
  }

  /** Creates a topic that the broker compacts as soon as a later write closes a segment. */
  public void createCompactedTopic(String name, int partitions) throws Exception {
    create(
        new NewTopic(name, partitions, (short) 1)
            .configs(
                Map.of(
                    "cleanup.policy", "compact",
                    "segment.ms", "100",
                    "min.cleanable.dirty.ratio", "0")));
  }

  public KafkaProducer<String, String> producer(Map<String, String> more) {
    Properties properties = brokers().properties();
    properties.putAll(more);
    return new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer());
  }

  public void send(List<ProducerRecord<String, String>> records) throws Exception {
    // With several requests in flight, a new partition's first can be overtaken and then refused.
    try (var producer = producer(Map.of("max.in.flight.requests.per.connection", "1"))) {
      for (Future<?> sent : records.stream().map(producer::send).toList()) {
        sent.get();
      }
    }
  }

  /** Returns what a consumer of committed records can see now, each partition's in order. */
  public List<ConsumerRecord<String, String>> committed(String topic) throws Exception {
    return read(topic, "read_committed");
  }

  /** Returns the records of aborted and open transactions as well. */
  public List<ConsumerRecord<String, String>> written(String topic) throws Exception {
    return read(topic, "read_uncommitted");
  }

  /** Returns the committed records once no transaction is open that could add to them. */
  public List<ConsumerRecord<String, String>> settled(String topic) throws Exception {
    await("the transactions on " + topic + " to end", () -> !hasOpenTransaction(topic));
    return committed(topic);
  }

  public boolean hasOpenTransaction(String topic) {
    try (var committed = consumer(topic, "read_committed");
        var all = consumer(topic, "read_uncommitted")) {
      return !committed.endOffsets(all.assignment()).equals(all.endOffsets(all.assignment()));
    }
  }

  public static void await(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.call()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Waited in vain for " + what);
      }
      Thread.sleep(5);
    }
  }

  @Override
  public void close() throws IOException {
    stop();
    FileUtils.deleteDirectory(folder.toFile());
  }

  void create(NewTopic topic) throws Exception {
    try (Admin admin = admin()) {
      admin.createTopics(List.of(topic)).all().get();
    }
    try (var consumer = consumer("read_uncommitted")) {
      await("the new topic", () -> !consumer.partitionsFor(topic.name()).isEmpty());
    }
  }

  private List<ConsumerRecord<String, String>> read(String topic, String isolation)
      throws Exception {
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    try (var consumer = consumer(topic, isolation)) {
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      await(
          "the end of " + topic,
          () -> {
            consumer.poll(Duration.ofMillis(20)).forEach(records::add);
            return ends.keySet().stream().allMatch(p -> consumer.position(p) >= ends.get(p));
          });
    }
    return records;
  }

  private KafkaConsumer<String, String> consumer(String topic, String isolation) {
    var consumer = consumer(isolation);
    consumer.assign(
        consumer.partitionsFor(topic).stream()
            .map(info -> new TopicPartition(topic, info.partition()))
            .toList());
    return consumer;
  }

  private KafkaConsumer<String, String> consumer(String isolation) {
    Properties properties = brokers().properties();
    properties.put("isolation.level", isolation);
    properties.put("auto.offset.reset", "earliest");
    properties.put("fetch.max.wait.ms", "10");
    properties.put("max.poll.records", "100000");
    return new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer());
  }

  /** Leaves the limits that bear on clients, such as the transaction timeout, at their defaults. */
  private void configure(String controller) {
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", "1");
    settings.put("log.dirs", folder.toString());
    settings.put("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put("controller.quorum.voters", "1@" + controller);
    settings.put("auto.create.topics.enable", "false");
    settings.put("transaction.state.log.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "100");
    settings.put("log.cleaner.backoff.ms", "100");
    settings.put("log.cleaner.dedupe.buffer.size", "2097152");
    settings.put("log.index.size.max.bytes", "65536");
    settings.put("broker.heartbeat.interval.ms", "100");
  }

  private void start() {
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), new Clock());
    server.startup();
  }

  private void stop() {
    server.shutdown();
    server.awaitShutdown();
  }

  /** Stays below the ports that the system hands out, one of which could go during a restart. */
  private static int freePort(int lowest) throws IOException {
    while (true) {
      int port = lowest + ThreadLocalRandom.current().nextInt(5_000);
      try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        // Another port will do.
      }
    }
  }

  /** Creates a topic whose records the broker stamps with its own clock. */
  public void createLog(String name, int partitions) throws Exception {
    create(
        new NewTopic(name, partitions, (short) 1)
            .configs(Map.of("message.timestamp.type", "LogAppendTime")));
  }

  private final class Clock implements Time {
    @Override
    public long milliseconds() {
      return Time.SYSTEM.milliseconds() + clockErrorMillis;
    }

    @Override
    public long nanoseconds() {
      return Time.SYSTEM.nanoseconds();
    }

    @Override
    public void sleep(long millis) {
      Time.SYSTEM.sleep(millis);
    }

    @Override
    public void waitObject(Object monitor, Supplier<Boolean> condition, long deadline)
        throws InterruptedException {
      Time.SYSTEM.waitObject(monitor, condition, deadline - clockErrorMillis);
    }
  }
}
