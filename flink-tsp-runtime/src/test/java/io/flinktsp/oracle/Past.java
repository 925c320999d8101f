package io.flinktsp.oracle;

import io.flinktsp.oracle.Program.Instruction;
import java.util.SplittableRandom;

/**
 * The time that an instruction looks back at, which follows from its argument. It is often at the
 * edge of the retention, and now and then just beyond that or in the future.
 *
 * @param to the end of a span of versions
 */
record Past(long from, long to) {
  static Past of(Instruction step, long now) {
    SplittableRandom random = new SplittableRandom(step.argument());
    long retention = retentionOf(step);
    long back =
        switch (random.nextInt(24)) {
          case 0 -> -1;
          case 1 -> retention + 1;
          case 2, 3, 4, 5 -> retention;
          case 6, 7 -> 0;
          default -> random.nextLong(retention + 1);
        };
    return new Past(now - back, random.nextBoolean() ? now + 1 : now - random.nextLong(retention));
  }

  static long retentionOf(Instruction step) {
    return ModelTable.at(step.table()).table().history().orElseThrow().toMillis();
  }
}
