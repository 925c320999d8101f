package io.flinktsp.internal.txn;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.Footprint;
import io.flinktsp.internal.store.Overlay;
import io.flinktsp.internal.store.TableStore;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Runs one transaction after another before its turn, on a worker's own {@link Overlay}s. */
final class OptimisticRun {
  private final Overlay[] overlays;
  private final AccessSet set;
  private final Interpreter interpreter;

  OptimisticRun(
      Definition definition,
      Catalog catalog,
      TableStore[] tables,
      OutputSizes sizes,
      KeyPredictor predictor) {
    overlays = Arrays.stream(tables).map(Overlay::new).toArray(Overlay[]::new);
    set = new AccessSet(catalog, overlays, definition.settings(), predictor);
    interpreter = new Interpreter(definition, set, new RowAccess(set), sizes);
  }

  /**
   * Returns what a transaction has read and written, or null if it could not run to its end.
   *
   * @param draft a wave whose slots and outputs count for nothing else
   */
  @Nullable Footprint run(Wave draft, int position, Call call) throws InterruptedException {
    Footprint footprint = new Footprint();
    long bytesBefore = set.allowance.allBytes();
    try {
      // The function may change its event, which the turn needs unchanged if it runs again.
      call.event = call.routine.steps.eventCopier.apply(call.event);
      findSlots(draft, position);
      interpreter.run(draft, position, call, null);
    } catch (InterruptedException e) {
      throw e;
    } catch (Throwable e) {
      return null; // If it saw the right rows, its turn throws the same again.
    } finally {
      for (Overlay overlay : overlays) {
        overlay.drainTo(footprint);
      }
    }
    interpreter.hold(draft, footprint.bytes() + set.allowance.allBytes() - bytesBefore);
    return footprint;
  }

  /** Even a function that declares nothing has keys declared for it, such as its event's id. */
  private void findSlots(Wave draft, int position) throws Exception {
    DeclaredKeys keys = draft.bundle(position).keys();
    for (int access = draft.firstAccess(position);
        access < draft.firstAccess(position + 1);
        access++) {
      int key = draft.keyOf(position, access);
      draft.setSlot(access, overlays[keys.table(key)].slot(keys.code(key), keys.body(key)));
    }
  }
}
