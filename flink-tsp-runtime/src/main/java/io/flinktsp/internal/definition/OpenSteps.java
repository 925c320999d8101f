package io.flinktsp.internal.definition;

import io.flinktsp.api.Step;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.util.IOUtils;

/** The steps that one thread has opened, so that each is opened and closed exactly once. */
public final class OpenSteps implements AutoCloseable {
  private final Set<Step> opened = Collections.newSetFromMap(new IdentityHashMap<>());

  public void open(Step step) throws Exception {
    if (opened.add(step)) {
      step.open(DefaultOpenContext.INSTANCE);
    }
  }

  public void openAll(List<? extends Step> steps) throws Exception {
    for (Step step : steps) {
      open(step);
    }
  }

  @Override
  public void close() throws Exception {
    List<AutoCloseable> closers = opened.stream().<AutoCloseable>map(step -> step::close).toList();
    opened.clear();
    IOUtils.closeAll(closers);
  }
}
