package io.flinktsp.internal.window;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * All that the parts of one window operator agree on.
 *
 * @param eventTypes one for each input, whose index is its <em>side</em>
 * @param slices the number of key groups
 */
public record WindowSpec<K, O>(
    String name,
    Grid grid,
    TypeInformation<K> keyType,
    List<TypeInformation<?>> eventTypes,
    Computation<K, O> computation,
    int slices)
    implements Serializable {
  /** Says what the stored rows mean. A restored job must agree. */
  public String describeRows() {
    return computation.describeRows() + " in " + grid;
  }

  /** Tells whether keys are in the library's encoding. The commonest ones need none. */
  public boolean encodesKeys() {
    return KeyCoder.isEncoded(keyType);
  }

  /** Returns the types of the events in the stored rows, by side. An aggregate stores none. */
  public List<TypeInformation<?>> storedEventTypes() {
    return computation.content() == Content.EVENT ? eventTypes : List.of();
  }
}
