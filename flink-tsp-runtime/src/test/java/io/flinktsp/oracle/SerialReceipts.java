package io.flinktsp.oracle;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Outcome.Status;
import java.util.HashMap;
import java.util.Map;

/** The first verdicts that the serial executor's idempotent inputs remember. */
final class SerialReceipts {
  static final long RETENTION_MILLIS = 12;

  private record Request(int input, String id) {}

  private record Receipt(String payload, Verdict verdict) {}

  private final Map<Request, Receipt> receipts = new HashMap<>();

  /** Ends a program whose request has been made before. */
  void stopIfRetry(int input, Program program, long now) throws Scratch.Stop {
    Receipt receipt = receipts.get(new Request(input, program.request()));
    if (receipt == null || now > receipt.verdict.timestamp() + RETENTION_MILLIS) {
      return;
    }
    if (!receipt.payload.equals(program.payload())) {
      throw new Scratch.Stop(Status.REJECTED, Outcome.CONFLICT);
    }
    Verdict first = receipt.verdict;
    throw new Scratch.Stop(
        Status.DUPLICATE,
        new Verdict(program.id(), first.timestamp(), first.status(), first.detail()).toString());
  }

  void keep(int input, Program program, Verdict verdict) {
    if (program.request() != null) {
      receipts.put(new Request(input, program.request()), new Receipt(program.payload(), verdict));
    }
  }
}
