package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.PostProcess;
import io.flinktsp.api.PreProcess;
import io.flinktsp.api.Procedure;
import io.flinktsp.api.Step;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.api.TspOptions.Schedule;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which threads run the functions, and how each thread's copy is opened and closed. */
@Timeout(120)
class WorkersTest {
  private static final List<Tracked> OPENED = new CopyOnWriteArrayList<>();
  private static volatile CyclicBarrier meeting;

  @AfterEach
  void noThreadIsLeft() {
    OPENED.clear();
    assertThat(WorkerThreads.alive()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 8})
  void transactionsOnDifferentRowsRunAtOnce(int workers) {
    var function = meet((n, keys) -> keys.write(ACCOUNTS, "account " + n), workers);

    assertThat(run(function, workers, Schedule.GRAPH, workers)).doesNotHaveDuplicates();
  }

  /** One worker frees all the readers, so the others get theirs by stealing. */
  @Test
  void readersOfOneRowRunAtOnceAfterItsWriter() {
    meeting = new CyclicBarrier(4);
    var function =
        TransactionFunction.named("f", Integer.class)
            .preProcess((n, keys) -> declare(keys, n == 0))
            .procedure(
                Types.LONG,
                (n, tx) -> {
                  if (n == 0) {
                    tx.put(ACCOUNTS, "ann", 7L);
                  } else {
                    meeting.await(60, SECONDS);
                  }
                  return tx.get(ACCOUNTS, "ann");
                });

    assertThat(run(function, 4, Schedule.GRAPH, 5)).containsExactly(7L, 7L, 7L, 7L, 7L);
  }

  @Test
  void theAdaptiveScheduleCallsInHelpersInTheMiddleOfAWave() {
    meeting = new CyclicBarrier(2);
    var function =
        TransactionFunction.named("f", Integer.class)
            .preProcess((n, keys) -> keys.write(ACCOUNTS, "account " + n % 2))
            .procedure(
                Types.STRING,
                (n, tx) -> {
                  if (n > 2 && n < 15) {
                    Thread.sleep(5);
                  } else if (n >= 98) {
                    meeting.await(60, SECONDS);
                  }
                  long before = tx.get(ACCOUNTS, "account " + n % 2);
                  tx.put(ACCOUNTS, "account " + n % 2, before + 1);
                  return before + (WorkerThreads.isCurrent() ? " helper" : " caller");
                });

    List<String> results = run(function, 2, Schedule.ADAPTIVE, 100);

    assertThat(results.get(0)).isEqualTo("0 caller");
    assertThat(results.subList(98, 100)).containsExactlyInAnyOrder("49 caller", "49 helper");
    IntStream.range(0, 100).forEach(n -> assertThat(results.get(n)).startsWith(n / 2 + " "));
  }

  @Test
  void eachThreadOpensAndClosesItsOwnCopyOnce() {
    meeting = new CyclicBarrier(3);
    var function =
        TransactionFunction.named("f", Integer.class)
            .preProcess(new Pre())
            .procedure(Types.INT, new Access())
            .postProcess(Types.STRING, new Post());
    try (TestDriver driver = driver(function, 3, Schedule.GRAPH)) {
      IntStream.range(0, 3).forEach(n -> driver.send(function, n, n));
      driver.finish();

      assertThat(driver.outcomes(function)).containsOnly("COMMITTED").hasSize(3);
      assertThat(OPENED).doesNotHaveDuplicates().allMatch(step -> step.closes == 0);
      assertThat(OPENED).filteredOn(Pre.class::isInstance).hasSize(1);
      assertThat(OPENED).filteredOn(Post.class::isInstance).hasSize(3);
      assertThat(OPENED).filteredOn(Access.class::isInstance).allMatch(step -> step.calls == 1);
    }
    assertThat(OPENED).hasSize(7).allMatch(step -> step.closes == 1);
  }

  @Test
  void aStepThatCannotOpenFailsTheStartAndTheOthersAreClosed() {
    var function =
        TransactionFunction.named("f", Integer.class)
            .preProcess(new Unopenable())
            .procedure(Types.INT, new Access());

    assertThatThrownBy(() -> driver(function, 2, Schedule.GRAPH)).hasRootCauseMessage("no model");
    assertThat(OPENED).hasSize(2).allMatch(step -> step.closes == 1);
  }

  @Test
  void aStepThatCannotCloseDoesNotKeepTheOthersOpen() {
    var function =
        TransactionFunction.named("f", Integer.class)
            .preProcess(new Pre())
            .procedure(Types.INT, new Unclosable())
            .postProcess(Types.STRING, new Post());
    TestDriver driver = driver(function, 2, Schedule.GRAPH);

    assertThatThrownBy(driver::close).hasRootCauseMessage("stuck");
    assertThat(OPENED).hasSize(5).allMatch(step -> step.closes == 1);
  }

  @Test
  void anErrorOnAHelperReachesTheCaller() {
    meeting = new CyclicBarrier(2);
    var function =
        TransactionFunction.named("f", Integer.class)
            .preProcess((n, keys) -> {})
            .procedure(
                (n, tx) -> {
                  meeting.await(60, SECONDS);
                  if (WorkerThreads.isCurrent()) {
                    throw new StackOverflowError("on a helper");
                  }
                });

    assertThatThrownBy(() -> run(function, 2, Schedule.GRAPH, 2))
        .isInstanceOf(StackOverflowError.class)
        .hasMessage("on a helper");
  }

  private static void declare(Keys keys, boolean write) {
    if (write) {
      keys.write(ACCOUNTS, "ann");
    } else {
      keys.read(ACCOUNTS, "ann");
    }
  }

  /** Returns a function that commits, with its thread's name, only if so many run at once. */
  private static TransactionFunction<Integer, Outcome<Integer, String>> meet(
      PreProcess<Integer> preProcess, int parties) {
    meeting = new CyclicBarrier(parties);
    return TransactionFunction.named("f", Integer.class)
        .preProcess(preProcess)
        .procedure(
            Types.STRING,
            (n, tx) -> {
              meeting.await(60, SECONDS);
              return Thread.currentThread().getName();
            });
  }

  private static <R> List<R> run(
      TransactionFunction<Integer, Outcome<Integer, R>> function,
      int workers,
      Schedule schedule,
      int events) {
    try (TestDriver driver = driver(function, workers, schedule)) {
      IntStream.range(0, events).forEach(n -> driver.send(function, n, n));
      driver.finish();
      assertThat(driver.outcomes(function)).hasSize(events).allMatch(Outcome::isCommitted);
      return driver.outcomes(function).stream().map(Outcome::result).toList();
    }
  }

  private static TestDriver driver(
      TransactionFunction<?, ?> function, int workers, Schedule schedule) {
    return TestDriver.builder()
        .tables(ACCOUNTS)
        .functions(function)
        .set(TspOptions.WORKERS, workers)
        .set(TspOptions.SCHEDULE, schedule)
        .build();
  }

  private abstract static class Tracked implements Step {
    int calls;
    int closes;

    @Override
    public void open(OpenContext context) throws Exception {
      OPENED.add(this);
    }

    @Override
    public void close() throws Exception {
      closes++;
    }

    void called() {
      assertThat(OPENED).contains(this);
      calls++;
    }
  }

  private static class Pre extends Tracked implements PreProcess<Integer> {
    @Override
    public void declare(Integer event, Keys keys) {
      called();
    }
  }

  private static class Access extends Tracked implements Procedure<Integer, Integer> {
    @Override
    public Integer run(Integer event, Transaction tx) throws Exception {
      called();
      return meeting.await(60, SECONDS);
    }
  }

  private static final class Post extends Tracked
      implements PostProcess<Outcome<Integer, Integer>, String> {
    @Override
    public String apply(Outcome<Integer, Integer> outcome) {
      called();
      return outcome.status().name();
    }
  }

  private static final class Unopenable extends Pre {
    @Override
    public void open(OpenContext context) throws IOException {
      throw new IOException("no model");
    }
  }

  private static final class Unclosable extends Access {
    @Override
    public void close() throws Exception {
      super.close();
      throw new IOException("stuck");
    }
  }
}
