package io.flinktsp.examples.payments;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TspOptions;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Puts the service into a Flink job. */
final class PaymentsJob {
  private PaymentsJob() {}

  /** Starts the operator, which still needs its {@link Tables}. The requests need watermarks. */
  static TransactionalOperator.Builder serving(DataStream<Request> requests) {
    return TransactionalOperator.builder("payments")
        .set(TspOptions.REFUSE_KRYO, true)
        .inputs(
            requests,
            Accounts.SIGN_UP,
            Accounts.CHANGE_EMAIL,
            Accounts.CLOSE,
            Payments.DEPOSIT,
            Payments.PAY,
            Holds.PLACE,
            Holds.CAPTURE,
            Holds.VOID,
            Queries.STATEMENT,
            Queries.PAST_BALANCE);
  }

  /** Returns the outcome of each request, fee and expiry. */
  static DataStream<Outcome<?, ?>> outcomes(TransactionalOperator service) {
    return service.allOutcomes(
        Accounts.SIGN_UP,
        Accounts.CHANGE_EMAIL,
        Accounts.CLOSE,
        Accounts.FEE,
        Payments.DEPOSIT,
        Payments.PAY,
        Holds.PLACE,
        Holds.CAPTURE,
        Holds.VOID,
        Holds.EXPIRE,
        Queries.STATEMENT,
        Queries.PAST_BALANCE);
  }
}
