package io.flinktsp.examples.ledger;

import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The ledger's rules as a plain loop that shares no code with it. */
final class SerialLedger {
  record Transfer(String id, long time, String from, String to, String asset, BigDecimal amount) {}

  final Map<String, String> statuses = new HashMap<>();
  final Map<String, String> balances = new HashMap<>();

  SerialLedger(List<Transfer> transfers, boolean overdraft) {
    Map<String, BigDecimal> held = new HashMap<>();
    for (Transfer t : transfers.stream().sorted(Comparator.comparing(Transfer::time)).toList()) {
      String from = t.from() + "/" + t.asset();
      boolean covered =
          t.from().isEmpty() || held.getOrDefault(from, BigDecimal.ZERO).compareTo(t.amount()) >= 0;
      statuses.put(t.id(), covered || overdraft ? "committed" : "rejected");
      if (covered || overdraft) {
        if (!t.from().isEmpty()) {
          held.merge(from, t.amount().negate(), BigDecimal::add);
        }
        if (!t.to().isEmpty()) {
          held.merge(t.to() + "/" + t.asset(), t.amount(), BigDecimal::add);
        }
      }
    }
    held.forEach((key, sum) -> balances.put(key, sum.stripTrailingZeros().toPlainString()));
  }
}
