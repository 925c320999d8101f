package io.flinktsp;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.Types;

/** Functions for a test that spells out one transaction after another. */
final class Scripted implements AutoCloseable {
  /** Functions are copied, so they find the test's lambdas here. */
  private static final Map<String, Script> SCRIPTS = new ConcurrentHashMap<>();

  private static final TransactionFunction<String, Outcome<String, String>> DECLARED =
      TransactionFunction.named("declared", String.class)
          .preProcess((id, keys) -> SCRIPTS.get(id).declaration.accept(keys))
          .procedure(Types.STRING, Scripted::access);
  private static final TransactionFunction<String, Outcome<String, String>> UNDECLARED =
      TransactionFunction.named("undeclared", String.class)
          .procedure(Types.STRING, Scripted::access);

  final TestDriver driver;
  private long time;

  private record Script(Consumer<Keys> declaration, Function<Transaction, Object> access) {}

  Scripted(TestDriver.Builder builder) {
    driver = builder.functions(DECLARED, UNDECLARED).build();
  }

  void skipTo(long timestamp) {
    time = timestamp - 1;
  }

  /** Runs a transaction, and returns the text of its result, its reason or its exception. */
  String run(Consumer<Keys> declaration, Function<Transaction, Object> access) {
    return run(DECLARED, new Script(declaration, access));
  }

  /** The same for one that declares nothing. */
  String run(Function<Transaction, Object> access) {
    return run(UNDECLARED, new Script(keys -> {}, access));
  }

  @Override
  public void close() {
    driver.close();
  }

  private String run(TransactionFunction<String, Outcome<String, String>> function, Script script) {
    String id = UUID.randomUUID().toString();
    SCRIPTS.put(id, script);
    driver.send(function, id, ++time);
    driver.watermark(time);
    SCRIPTS.remove(id);
    List<Outcome<String, String>> outcomes = driver.outcomes(function);
    Outcome<String, String> last = outcomes.get(outcomes.size() - 1);
    return switch (last.status()) {
      case COMMITTED -> last.result();
      case FAILED -> "failed: " + last.exception().getMessage();
      default -> "rejected: " + last.reason();
    };
  }

  private static String access(String id, Transaction tx) {
    return String.valueOf(SCRIPTS.get(id).access.apply(tx));
  }
}
