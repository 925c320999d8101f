package io.flinktsp.internal.window;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * All that the parts of one window operator agree on.
 *
 * @param eventTypes one for each input, whose index is its <em>side</em>
 * @param slices the number of key groups
 */
public record Plan<K, O>(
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

  /** Returns the types whose serializers wrote parts of the stored rows. */
  public List<TypeInformation<?>> storedTypes() {
    List<TypeInformation<?>> types = new ArrayList<>(List.of(keyType));
    if (computation.content() == Content.EVENT) {
      types.addAll(eventTypes);
    }
    return types;
  }
}
