package io.flinktsp.internal.definition;

import io.flinktsp.api.LogScope;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.type.KryoCause;
import io.flinktsp.internal.value.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.api.java.typeutils.TupleTypeInfoBase;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds Kryo in the types that go into savepoints. It serves until a class changes, and by then the
 * state cannot be read, so the time to say so is when the job is built.
 */
public final class StoredTypes {
  private static final Logger LOG = LoggerFactory.getLogger(StoredTypes.class);

  private final String operator;
  private final ReadableConfig job;
  private final List<String> findings = new ArrayList<>();

  public StoredTypes(String operator, ReadableConfig job) {
    this.operator = operator;
    this.job = job;
  }

  /**
   * Adds all that an operator stores, under the names that the user knows.
   *
   * @param tables the user's own, since the hidden ones only hold what the functions give them
   */
  public StoredTypes addAll(List<Table<?, ?>> tables, Definition definition) {
    tables.forEach(table -> add("The values of table '" + table.name() + "'", table.valueType()));
    Flows flows = new Flows(definition);
    for (int index = 0; index < definition.functions().size(); index++) {
      if (!flows.isHidden(index)) {
        add(definition.functions().get(index), definition.observers().log() == LogScope.ALL);
      }
    }
    return this;
  }

  /** Adds a type, under a plural that starts a sentence. */
  public StoredTypes add(String subject, TypeInformation<?> type) {
    search(subject, "", type);
    return this;
  }

  /** Logs a warning for each place that has Kryo, or else throws with all of them. */
  public void report(boolean refuse) {
    String option = TspOptions.REFUSE_KRYO.key();
    String advice = "Use public records or POJOs, or give the type a serializer of its own.";
    if (refuse && !findings.isEmpty()) {
      throw new IllegalArgumentException(
          "'%s' would store state with Kryo, and %s is set. %s %s"
              .formatted(operator, option, String.join(" ", findings), advice));
    }
    for (String finding : findings) {
      LOG.warn(
          "'{}' stores state that may not restore once a class has changed. {} {} Set {} to refuse"
              + " such types.",
          operator,
          finding,
          advice,
          option);
    }
  }

  private void add(TransactionFunction<?, ?> function, boolean interiorEventsAreLogged) {
    if (!function.links().interior() || interiorEventsAreLogged) {
      add("The events of function '" + function.name() + "'", function.eventType());
    }
    if (function.idempotency().isPresent()) {
      add("The results of idempotent function '" + function.name() + "'", function.resultType());
    }
    for (SlidingWindow<?> window : function.links().windows()) {
      add("The tuples of window '" + window.name() + "'", window.tupleType());
    }
  }

  private void search(String subject, String path, TypeInformation<?> type) {
    // Avro's subclass of this type is not subject to the options below.
    boolean pojo = type.getClass() == PojoTypeInfo.class;
    List<Part> parts = Part.allOf(type);
    if (type instanceof GenericTypeInfo) {
      found(subject, path, type, KryoCause.of(type.getTypeClass()));
    } else if (pojo && job.get(PipelineOptions.FORCE_KRYO)) {
      found(subject, path, type, "is a POJO, and " + PipelineOptions.FORCE_KRYO.key() + " is set");
    } else if (pojo && job.get(PipelineOptions.FORCE_AVRO)) {
      return;
    } else if (parts != null) {
      parts.forEach(part -> search(subject, path + part.step(), part.type()));
    } else if (type instanceof TupleTypeInfoBase<?> caseClass) {
      for (int index = 0; index < caseClass.getArity(); index++) {
        search(subject, path + "." + caseClass.getFieldNames()[index], caseClass.getTypeAt(index));
      }
    } else {
      new TreeMap<>(type.getGenericParameters())
          .forEach((name, parameter) -> search(subject, path + "<" + name + ">", parameter));
    }
  }

  private void found(String subject, String path, TypeInformation<?> type, String cause) {
    String place = path.isEmpty() ? "" : " at '" + path.replaceFirst("^\\.", "") + "'";
    findings.add(
        "%s fall to Kryo%s, because %s %s."
            .formatted(subject, place, type.getTypeClass().getName(), cause));
  }
}
