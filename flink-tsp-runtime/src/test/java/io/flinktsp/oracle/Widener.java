package io.flinktsp.oracle;

import io.flinktsp.oracle.Program.Declared;
import io.flinktsp.oracle.Program.Instruction;
import io.flinktsp.oracle.Program.Locator;
import io.flinktsp.oracle.Program.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Turns some of a program's accesses to single rows into ranges, reads of indexes and history, keys
 * found at run time and declarations of partitions, as far as its input can run them. A few get it
 * wrong.
 */
record Widener(
    Input input, boolean keysByTimestamp, boolean readsHistory, SplittableRandom random) {
  private static final int WRONG_ONE_IN = 60;

  List<Instruction> widen(List<Instruction> steps) {
    // A program that opens no partition at all is lent its rows in another way.
    int percent = new int[] {0, 30, 70, 100}[random.nextInt(4)];
    List<Instruction> wider = new ArrayList<>();
    for (Instruction step : steps) {
      Instruction next = random.nextInt(100) < percent ? widen(step) : step;
      next = SharedTables.isCounter(step.table()) ? mostlyAdd(next, percent) : next;
      wider.add(next);
      // A swap, or the table's trigger, writes that row too.
      if ((step.table() == MoreTables.STOCK || next.verb() == Verb.SWAP)
          && next.declared() == Declared.WRITE
          && !isWrong()) {
        int first = ModelTable.at(step.table()).firstInPartition(step.key());
        wider.add(new Instruction(Verb.IGNORE, step.table(), first, Declared.WRITE, 0));
      }
    }
    return wider;
  }

  private Instruction widen(Instruction step) {
    boolean ordered = ModelTable.at(step.table()).isOrdered();
    boolean writes = step.declared() == Declared.WRITE;
    boolean isCheck = List.of(Verb.REQUIRE, Verb.ENSURE, Verb.THROW).contains(step.verb());
    if (isCheck && random.nextInt(3) == 0) {
      return with(step, Verb.THROW_ABORT, step.declared());
    }
    if (!isCheck
        && input.style() == Interpreter.Style.PROCEDURE
        && IndexedTables.has(step.table())
        && random.nextInt(3) > 0) {
      return useIndexOrHistory(step);
    }
    Verb verb = step.verb();
    Locator locator = Locator.GIVEN;
    if (input.style() == Interpreter.Style.PROCEDURE) {
      boolean opens = ordered || input.declaresNothing() || isWrong();
      int draw = random.nextInt(10);
      if (draw == 0 && keysByTimestamp) {
        locator = Locator.BY_TIMESTAMP;
      } else if (opens && draw < 4) {
        locator = Locator.BY_DIGEST;
      } else if (opens && !isCheck && (!writes || draw < 6)) {
        boolean across = input.declaresNothing() ? random.nextBoolean() : random.nextInt(15) == 0;
        verb = writes ? Verb.CHANGE_RANGE : across ? Verb.RANGE_ACROSS : Verb.RANGE;
      }
    }
    Declared declared = step.declared();
    if (ordered && isWrong()) {
      declared =
          List.of(Declared.values())
              .get(random.nextInt(List.of(Declared.values()).indexOf(Declared.READ_INDEX)));
    } else if (ordered && (locator != Locator.BY_TIMESTAMP || random.nextBoolean())) {
      declared = writes ? Declared.WRITE_PARTITION : Declared.READ_PARTITION;
    }
    return new Instruction(verb, step.table(), step.key(), declared, step.argument(), locator);
  }

  /** A program that only adds is one that no other shard hears of. */
  private Instruction mostlyAdd(Instruction step, int percent) {
    if (input.style() != Interpreter.Style.PROCEDURE
        || (percent < 100 && random.nextInt(100) >= percent + 30)) {
      return step;
    }
    Declared declared =
        isWrong() ? Declared.NOT : random.nextInt(20) == 0 ? step.declared() : Declared.ADD;
    return with(step, isWrong() ? step.verb() : Verb.ADD, declared);
  }

  private Instruction useIndexOrHistory(Instruction step) {
    ModelTable<?, ?> model = ModelTable.at(step.table());
    boolean writes = step.declared() == Declared.WRITE;
    if (model.table().indexes().isEmpty() || random.nextInt(3) == 0) {
      Verb verb = random.nextBoolean() ? Verb.AS_OF : Verb.VERSIONS;
      return readsHistory ? with(step, verb, step.declared()) : step;
    }
    if (writes && random.nextBoolean()) {
      return with(step, Verb.SWAP, Declared.WRITE);
    }
    boolean local = IndexSpan.indexOf(step).isLocal();
    boolean hasRows = input.declaresNothing() || local || model.table().isUnpartitioned();
    if (hasRows && model.isOrdered() && random.nextBoolean()) {
      return writes
          ? with(step, Verb.CHANGE_INDEX_ROWS, Declared.WRITE_PARTITION)
          : with(step, Verb.INDEX_ROWS, Declared.READ_PARTITION);
    }
    Verb verb = random.nextBoolean() ? Verb.LOOKUP : Verb.INDEX_KEYS;
    if (random.nextInt(input.declaresNothing() ? 2 : 15) == 0) {
      verb = writes ? Verb.CHANGE_INDEX_ROWS : Verb.INDEX_ROWS;
    }
    // A row that is declared for reading brings no index with it.
    return writes || random.nextInt(15) == 0
        ? with(step, verb, step.declared())
        : with(step, verb, local ? Declared.READ_PARTITION : Declared.READ_INDEX);
  }

  private static Instruction with(Instruction step, Verb verb, Declared declared) {
    return new Instruction(verb, step.table(), step.key(), declared, step.argument());
  }

  private boolean isWrong() {
    return random.nextInt(WRONG_ONE_IN) == 0;
  }
}
