package io.flinktsp.internal.sql.plan;

import io.flinktsp.internal.sql.syntax.Node;
import io.flinktsp.internal.sql.syntax.Token;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.catalog.FunctionLanguage;
import org.apache.flink.table.functions.ScalarFunction;

/** Decides which functions an expression may call, and makes the user's known to the planner. */
final class Functions {
  private static final Set<String> NOT_DETERMINISTIC =
      Set.of(
          "RAND",
          "RAND_INTEGER",
          "UUID",
          "PROCTIME",
          "PROCTIME_MATERIALIZE",
          "CURRENT_ROW_TIMESTAMP",
          "CURRENT_WATERMARK",
          "SOURCE_WATERMARK",
          "CURRENT_DATABASE");

  private final FlinkPlanner planner;
  private final ClassLoader classLoader;

  /** By name in lower case. */
  private final Map<String, CatalogFunction> users;

  private final Set<String> added = new HashSet<>();

  Functions(FlinkPlanner planner, Map<String, CatalogFunction> users, ClassLoader classLoader) {
    this.planner = planner;
    this.users = users;
    this.classLoader = classLoader;
  }

  /** Returns the name of a function as SQL, or throws if it must not be called. */
  SqlText nameOf(Node.Call call) {
    Token name = call.name().last();
    if (NOT_DETERMINISTIC.contains(name.upperCase())
        || (name.upperCase().equals("UNIX_TIMESTAMP") && call.children().isEmpty())) {
      throw notDeterministic(name);
    }
    String lowerCase = name.text().toLowerCase(Locale.ROOT);
    CatalogFunction own = users.get(lowerCase);
    if (own != null && !added.contains(lowerCase)) {
      planner.add(lowerCase, instantiate(own, name));
      added.add(lowerCase);
    } else if (own == null && call.name().path().size() > 1) {
      throw call.position()
          .error("A body can call built-in functions, and those of its own catalog.");
    }
    return SqlText.of(name);
  }

  private ScalarFunction instantiate(CatalogFunction function, Token name) {
    if (!(definitionOf(function, name) instanceof ScalarFunction scalar)) {
      throw name.position().error("%s is no scalar function.", name);
    }
    if (!scalar.isDeterministic()) {
      throw notDeterministic(name);
    }
    return scalar;
  }

  private Object definitionOf(CatalogFunction function, Token name) {
    if (function instanceof FunctionCatalog.InlineCatalogFunction inline) {
      return inline.getDefinition();
    }
    if (function.getFunctionLanguage() == FunctionLanguage.PYTHON) {
      throw name.position().error("%s is written in Python, but a body runs in the JVM.", name);
    }
    if (!function.getFunctionResources().isEmpty()) {
      throw name.position()
          .error("%s was created with USING JAR. Use ADD JAR for it instead.", name);
    }
    try {
      return Class.forName(function.getClassName(), true, classLoader)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw name.position().error("%s cannot be made: %s", name, e);
    }
  }

  private static ValidationException notDeterministic(Token name) {
    return name.position()
        .error(
            "%s is not deterministic, so a replay could decide otherwise. Compute it in the query that feeds the"
                + " transaction, or use CURRENT_TIMESTAMP, which is the transaction's own time.",
            name);
  }
}
