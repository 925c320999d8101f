package io.flinktsp;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.DEPOSIT;
import static io.flinktsp.Bank.TRANSFER;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.flinktsp.Bank.Deposit;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.DayOfWeek;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Misuse is refused when the job is built, in words that name the cause. */
public class MisuseTest {
  private final StreamExecutionEnvironment env = new StreamExecutionEnvironment();
  private final TransactionalOperator.Builder empty = TransactionalOperator.builder("bank");
  private final TransactionalOperator.Builder bank =
      empty.tables(ACCOUNTS).input(deposits(env), DEPOSIT);

  public record WithKryo(String name, List<Locale> locales) {}

  public record WithSet(Set<String> names) {}

  public record WithMap(Map<String, Long> counts) {}

  @SuppressWarnings("ArrayRecordComponent") // Keys are compared by their bytes.
  public record Sound(
      DayOfWeek day, byte[] bytes, List<UUID> ids, List<String> names, Deposit nested) {}

  @Test
  void anOperatorNeedsANameAnInputAndATable() {
    assertThatIllegalArgumentException().isThrownBy(() -> TransactionalOperator.builder(" "));
    assertRefused(empty.tables(ACCOUNTS), "bank", "input");
    assertRefused(empty.input(deposits(env), DEPOSIT), "bank", "table");
  }

  @Test
  void namesMustDiffer() {
    assertRefused(bank.tables(Table.of("accounts", Long.class, Long.class)), "two tables");
    assertRefused(bank.input(deposits(env), DEPOSIT), "two functions", "deposit");
  }

  @Test
  void aFunctionMayUseOnlyTheOperatorsTables() {
    assertRefused(with(Table.of("other", String.class, Long.class)), "'f'", "other", "tables()");
    assertRefused(with(Table.of("accounts", String.class, String.class)), "'f'", "other types");
  }

  @Test
  void functionsAndInvariantsMustBeSerializable() {
    Object lock = new Thread();
    var function =
        TransactionFunction.named("f", Deposit.class)
            .preProcess((d, keys) -> keys.orderBy(lock.hashCode()))
            .procedure((d, tx) -> {});
    Table<Long, Long> table =
        Table.of("t", Long.class, Long.class).withInvariant(v -> v > lock.hashCode(), "low");

    assertRefused(bank.input(deposits(env), function), "'f'", "serializable", "Thread");
    assertRefused(bank.tables(table), "'t'", "serializable", "Thread");
  }

  static Stream<TypeInformation<?>> unstableKeys() {
    return Stream.of(
        Types.GENERIC(Locale.class),
        Types.MAP(Types.STRING, Types.LONG),
        Types.TUPLE(Types.LONG, Types.GENERIC(Locale.class)),
        Types.ROW(Types.MAP(Types.STRING, Types.LONG)),
        Types.OBJECT_ARRAY(Types.GENERIC(Locale.class)),
        Types.EITHER(Types.LONG, Types.GENERIC(Locale.class)),
        TypeInformation.of(WithKryo.class),
        TypeInformation.of(WithSet.class),
        TypeInformation.of(WithMap.class));
  }

  @ParameterizedTest
  @MethodSource("unstableKeys")
  void keysNeedCanonicalBytesAndValuesDoNot(TypeInformation<?> type) {
    assertRefused(bank.tables(Table.of("t", type, Types.LONG)), "keys of table 't'");
    assertThatNoException()
        .isThrownBy(bank.tables(Table.of("t", TypeInformation.of(Sound.class), type))::build);
  }

  @ParameterizedTest
  @CsvSource({"tsp.workers, 0", "tsp.workers, 1025", "tsp.cache.rows, -1", "tsp.schedule, FAST"})
  void theJobsOptionsAreChecked(String key, String value) {
    env.configure(Configuration.fromMap(Map.of(key, value)));

    assertRefused(bank, key, value);
  }

  @Test
  void anOperatorsOwnOptionsGoBeforeTheJobs() {
    env.configure(new Configuration().set(TspOptions.WORKERS, 0));

    assertThatNoException().isThrownBy(bank.set(TspOptions.WORKERS, 1)::build);
    assertRefused(bank.set(TspOptions.WORKERS, -2), "tsp.workers", "-2", "1 to 1024");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> bank.set(CoreOptions.DEFAULT_PARALLELISM, 2))
        .withMessageContaining("parallelism.default");
  }

  @Test
  void inputsMustBelongToOneJob() {
    DataStream<Bank.Transfer> foreign =
        new StreamExecutionEnvironment().fromData(new Bank.Transfer("ann", "bob", 1));

    assertRefused(bank.input(foreign, TRANSFER), "different execution environments");
  }

  @Test
  void onlyAnAttachedFunctionHasOutcomes() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> bank.build().outcomes(TRANSFER))
        .withMessageContainingAll("transfer", "bank", "deposit");
  }

  @Test
  void batchModeIsRefused() {
    env.setRuntimeMode(RuntimeExecutionMode.BATCH);

    assertThatIllegalStateException()
        .isThrownBy(bank::build)
        .withMessageContainingAll("BATCH", "execution.runtime-mode", "STREAMING");
  }

  @Test
  void atLeastOnceIsRefused() {
    env.enableCheckpointing(1_000, CheckpointingMode.AT_LEAST_ONCE);

    assertThatIllegalStateException().isThrownBy(bank::build).withMessageContaining("EXACTLY_ONCE");
  }

  @Test
  @SuppressWarnings("deprecation") // Jobs still use it.
  void atLeastOnceIsRefusedUnderItsOldNameToo() {
    env.enableCheckpointing(1_000, org.apache.flink.streaming.api.CheckpointingMode.AT_LEAST_ONCE);

    assertThatIllegalStateException().isThrownBy(bank::build).withMessageContaining("EXACTLY_ONCE");
  }

  @Test
  void theDriverRefusesTheSame() {
    assertThatIllegalArgumentException()
        .isThrownBy(Bank.driver().tables(ACCOUNTS)::build)
        .withMessageContaining("two tables");
  }

  private TransactionalOperator.Builder with(Table<String, ?> captured) {
    return bank.input(
        deposits(env),
        TransactionFunction.named("f", Deposit.class)
            .preProcess((d, keys) -> keys.read(captured, d.account()))
            .procedure((d, tx) -> {}));
  }

  private static DataStream<Deposit> deposits(StreamExecutionEnvironment env) {
    return env.fromData(new Deposit("ann", 1));
  }

  private static void assertRefused(TransactionalOperator.Builder builder, String... words) {
    assertThatIllegalArgumentException().isThrownBy(builder::build).withMessageContainingAll(words);
  }
}
