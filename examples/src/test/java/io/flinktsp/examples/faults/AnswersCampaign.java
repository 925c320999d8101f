package io.flinktsp.examples.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.processes.ClassArchives;
import io.flinktsp.examples.processes.ProcessBroker;
import io.flinktsp.examples.processes.ProcessCluster;
import io.flinktsp.kafka.Brokers;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Kills, pauses and rescales a job in log order while clients ask it, and then holds all answers
 * against a serial run of the log.
 */
public final class AnswersCampaign {
  private static final List<Fault> FAULTS =
      List.of(
          Fault.TASK_MANAGER_KILL,
          Fault.JOB_MANAGER_KILL,
          Fault.BROKER_KILL,
          Fault.PAUSE,
          Fault.JOB_MANAGER_PAUSE,
          Fault.BROKER_PAUSE,
          Fault.RESCALE);
  private static final int PARTITIONS = 3;

  private record Entry(long time, String topic, int partition, long offset, String id) {}

  private record Ran(int place, long result) {}

  private record Row(long hash, long written) {}

  private AnswersCampaign() {}

  /** Takes a distribution of Flink, the number of faults, and a seed. */
  public static void main(String[] args) throws Exception {
    Bed bed = Bed.make();
    SplittableRandom random = new SplittableRandom(Long.parseLong(args[2]));
    try (ProcessBroker broker = bed.broker(args[0], ClassArchives.NONE);
        ProcessCluster cluster =
            bed.cluster(
                args[0],
                new Bed.Timeouts(Duration.ofSeconds(6), Duration.ofSeconds(20)),
                ClassArchives.NONE)) {
      Brokers brokers = Brokers.at(broker.address());
      createTopics(brokers);
      Run run =
          new Run(bed, 0, false) {
            @Override
            List<Object> program() {
              return List.of(
                  "--class",
                  AnswersJob.class.getName(),
                  bed.jar(),
                  broker.address(),
                  topic().name());
            }
          };
      run.writeTo(broker);
      run.start(cluster, Layout.draw(random));
      try (Callers callers = new Callers(brokers)) {
        run.awaitProgress();
        for (int done = 0; done < Integer.parseInt(args[1]); done++) {
          Thread.sleep(random.nextInt(1_000));
          Fault fault = FAULTS.get(done % FAULTS.size());
          System.out.printf("Fault %d: %s on %s%n", done + 1, fault, run.layout());
          fault.inflict(run, random);
          run.awaitProgress();
        }
        List<Callers.Call> calls = callers.finish();
        run.stop();
        require(callers.changedAnswers() == 0, "A client has seen an answer change");
        check(calls, brokers, run.topic());
      }
    }
    bed.remove();
  }

  private static void check(List<Callers.Call> calls, Brokers brokers, Topic exactlyOnce) {
    Map<String, Ran> serial = serialRun(brokers);
    for (Callers.Call call : calls) {
      require(
          Objects.equals(call.result(), serial.get(call.id()).result()),
          call + " differs from the serial run");
    }
    var schema = AnswersJob.outcomeSchema();
    List<ConsumerRecord<byte[], byte[]>> early = recordsOf(brokers, AnswersJob.EARLY);
    for (ConsumerRecord<byte[], byte[]> record : early) {
      Outcome<String, Long> outcome = schema.deserialize(record.value());
      require(
          Objects.equals(outcome.first().result(), serial.get(outcome.event()).result()),
          outcome + " differs from the serial run");
    }
    Lines.requireSame(
        serial.entrySet().stream()
            .map(each -> each.getKey() + " COMMITTED " + each.getValue().result())
            .toList(),
        exactlyOnce.committedLines().stream()
            .filter(line -> !line.contains(" DUPLICATE "))
            .toList(),
        "the exactly-once output");
    // No call may run before one that was answered before it began.
    long latestBegin = Long.MIN_VALUE;
    for (Callers.Call call :
        calls.stream()
            .sorted(Comparator.comparingInt(each -> serial.get(each.id()).place()))
            .toList()) {
      require(
          call.answeredNanos() >= latestBegin,
          call + " was answered before a call began that ran before it");
      latestBegin = Math.max(latestBegin, call.beganNanos());
    }
    System.out.printf(
        "%d calls, %d early answers and the exactly-once output equal a serial run of the log.%n",
        calls.size(), early.size());
  }

  private static Map<String, Ran> serialRun(Brokers brokers) {
    List<Entry> log = new ArrayList<>();
    for (String topic : AnswersJob.INPUTS) {
      Map<Integer, Long> times = new HashMap<>();
      for (ConsumerRecord<byte[], byte[]> record : recordsOf(brokers, topic)) {
        long time = times.merge(record.partition(), record.timestamp(), Math::max);
        if (record.value().length > 0) {
          log.add(
              new Entry(
                  time,
                  topic,
                  record.partition(),
                  record.offset(),
                  new String(record.value(), UTF_8)));
        }
      }
    }
    log.sort(
        Comparator.comparing(Entry::time)
            .thenComparing(Entry::topic)
            .thenComparing(Entry::partition)
            .thenComparing(Entry::offset));
    Map<Integer, Row> rows = new HashMap<>();
    Queue<Entry> stirred = new ArrayDeque<>();
    Map<String, Ran> ran = new HashMap<>();
    for (Entry entry : log) {
      while (!stirred.isEmpty() && stirred.element().time + AnswersJob.STIR_MILLIS < entry.time) {
        Entry earlier = stirred.remove();
        stir(rows, earlier.id, earlier.time + AnswersJob.STIR_MILLIS);
      }
      if (!ran.containsKey(entry.id)) {
        ran.put(entry.id, new Ran(ran.size(), stir(rows, entry.id, entry.time)));
        stirred.add(entry);
      }
    }
    return ran;
  }

  private static long stir(Map<Integer, Row> rows, String id, long now) {
    Row before = rows.get(AnswersJob.rowOf(id));
    boolean exists = before != null && now <= before.written + AnswersJob.EXPIRY_MILLIS;
    long hash = AnswersJob.next(exists ? before.hash : 0, id, now);
    rows.put(AnswersJob.rowOf(id), new Row(hash, now));
    return hash;
  }

  private static List<ConsumerRecord<byte[], byte[]>> recordsOf(Brokers brokers, String topic) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(
            brokers.properties(), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(
          IntStream.range(0, PARTITIONS)
              .mapToObj(partition -> new TopicPartition(topic, partition))
              .toList());
      consumer.seekToBeginning(consumer.assignment());
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      while (ends.keySet().stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
      }
    }
    return records;
  }

  private static void createTopics(Brokers brokers) throws Exception {
    try (Admin admin = Admin.create(brokers.properties())) {
      admin
          .createTopics(
              Stream.concat(AnswersJob.INPUTS.stream(), Stream.of(AnswersJob.EARLY))
                  .map(
                      name ->
                          new NewTopic(name, PARTITIONS, (short) 1)
                              .configs(Map.of("message.timestamp.type", "LogAppendTime")))
                  .toList())
          .all()
          .get();
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
