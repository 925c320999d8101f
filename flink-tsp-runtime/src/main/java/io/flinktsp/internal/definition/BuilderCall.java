package io.flinktsp.internal.definition;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The call that made an immutable builder. The calls of one builder's family form a tree, in which
 * a branch that leads to nothing built is most likely a result that the caller has dropped.
 */
public final class BuilderCall {
  private static final Logger LOG = LoggerFactory.getLogger(BuilderCall.class);

  /** One for the whole tree, since threads may share an immutable builder. */
  private final Object lock;

  private final @Nullable BuilderCall previous;
  private final String text;

  /** The calls on this one's builder that have led to nothing so far. Guarded by the lock. */
  private final Set<BuilderCall> unbuilt = new LinkedHashSet<>();

  private BuilderCall(Object lock, @Nullable BuilderCall previous, String text) {
    this.lock = lock;
    this.previous = previous;
    this.text = text;
  }

  /** Returns the call that starts a builder. */
  public static BuilderCall first() {
    return new BuilderCall(new Object(), null, "");
  }

  /** Notes a call on this one's builder, with the names of what it was given. */
  public BuilderCall then(String method, List<String> arguments) {
    BuilderCall next =
        new BuilderCall(lock, this, method + "(" + String.join(", ", arguments) + ")");
    synchronized (lock) {
      unbuilt.add(next);
    }
    return next;
  }

  /**
   * Warns, once, of the calls that branch off the way to this one. That is no refusal, because a
   * branch may yet be built.
   */
  public void warnOfDropped(String built) {
    List<String> dropped = new ArrayList<>();
    synchronized (lock) {
      for (BuilderCall call = this; call != null; call = call.previous) {
        call.takeUnbuilt(dropped);
        if (call.previous != null) {
          call.previous.unbuilt.remove(call);
        }
      }
    }
    if (!dropped.isEmpty()) {
      LOG.warn(
          "{} is built without {}. A builder is immutable, so a call takes effect only in the"
              + " builder that it returns, and that one has not been used.",
          built,
          String.join(", ", dropped));
    }
  }

  private void takeUnbuilt(List<String> texts) {
    for (BuilderCall call : unbuilt) {
      texts.add(call.text);
      call.takeUnbuilt(texts);
    }
    unbuilt.clear();
  }
}
