package io.flinktsp.internal.sql.run;

import io.flinktsp.api.Procedure;
import io.flinktsp.api.Transaction;
import io.flinktsp.internal.sql.row.SqlRow;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.jspecify.annotations.Nullable;

/**
 * The state access of a transaction in SQL.
 *
 * @param evaluations all of the body's, so that a function that cannot be opened fails the job and
 *     not each transaction
 */
public record BodyProcedure(List<Instruction> body, int variables, List<Evaluation> evaluations)
    implements Procedure<SqlRow, SqlRow> {
  @Override
  public void open(OpenContext context) {
    evaluations.forEach(Evaluation::open);
  }

  @Override
  public @Nullable SqlRow run(SqlRow event, Transaction tx) {
    Frame frame = new Frame(event, tx.timestamp(), variables);
    Instruction.runAll(body, frame, tx);
    return frame.result;
  }

  @Override
  public void close() {
    evaluations.forEach(Evaluation::close);
  }
}
