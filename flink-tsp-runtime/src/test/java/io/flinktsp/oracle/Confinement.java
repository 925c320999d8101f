package io.flinktsp.oracle;

import io.flinktsp.oracle.Program.Declared;
import io.flinktsp.oracle.Program.Instruction;
import io.flinktsp.oracle.Program.Verb;
import java.util.ArrayList;
import java.util.List;

/** The partition of a program whose function has partitions, and what lies in that. */
public final class Confinement {
  private static final long PARTITION_BITS = 3;

  private Confinement() {}

  /** Returns an account of {@link MoreTables#ENTRIES}. */
  static int partitionOf(Program program) {
    return partitionOf(program.id());
  }

  /** Tells whether a follow-up may declare all that a program does. */
  static boolean isWithin(Program program, long timestamp) {
    return program.instructions().stream()
        .allMatch(step -> isWithin(step, step.declaredKey(timestamp), partitionOf(program)));
  }

  /** Moves what is scheduled into its parent's partition. */
  static Flow.Sequel of(Flow.Sequel sequel, Program parent) {
    Program program = sequel.program();
    if (program == null || sequel.stage().compareTo(Flow.Stage.FOLLOW_UP) < 0) {
      return sequel;
    }
    long id = (program.id() & ~PARTITION_BITS) | (parent.id() & PARTITION_BITS);
    return new Flow.Sequel(
        sequel.stage(),
        new Program(
            id, 0, program.twist(), new ArrayList<>(mostlyWithin(program.instructions(), id))),
        sequel.delay(),
        sequel.name());
  }

  static List<Instruction> mostlyWithin(List<Instruction> steps, long id) {
    int partition = partitionOf(id);
    return Program.hits(Program.mix(id, 1), 8)
        ? steps
        : steps.stream()
            .map(step -> moved(step, partition))
            .filter(
                step -> isWithin(step, step.key(), partition) && step.declared() != Declared.NOT)
            .toList();
  }

  private static int partitionOf(long id) {
    return (int) ((id & PARTITION_BITS) % MoreTables.PARTITIONS) - 1;
  }

  private static Instruction moved(Instruction step, int partition) {
    if (SharedTables.isCounter(step.table())) {
      return new Instruction(Verb.ADD, step.table(), step.key(), Declared.ADD, 0);
    }
    if (SharedTables.isReference(step.table())) {
      return new Instruction(Verb.FIND, step.table(), step.key(), Declared.READ, 0);
    }
    int key = step.key() % 2 * MoreTables.PARTITIONS + partition + 1;
    return new Instruction(
        step.verb(), step.table(), key, step.declared(), step.argument(), step.locator());
  }

  private static boolean isWithin(Instruction step, int key, int partition) {
    if (step.declared() == Declared.NOT) {
      return true;
    }
    if (SharedTables.isCounter(step.table()) || SharedTables.isReference(step.table())) {
      return step.declared()
          == (SharedTables.isCounter(step.table()) ? Declared.ADD : Declared.READ);
    }
    ModelTable<?, ?> model = ModelTable.at(step.table());
    return model.partitionSize() <= 1
        && !model.table().isUnpartitioned()
        && model.components(key).get(0).equals(partition);
  }
}
