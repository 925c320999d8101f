package io.flinktsp.examples.faults;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The part of the {@link Reference} with payments, their retries, changes and periodic totals. */
final class SerialPayments {
  private static final long OPENING_BALANCE = 100;
  private static final long RECENT_MILLIS = 20;
  private static final long PERIOD_MILLIS = 100;

  private final List<String> lines;
  private final Map<String, Long> accounts = new HashMap<>();
  private final Map<Long, Recent> recent = new HashMap<>();

  /** By id, with null for a rejection. A retry comes long before its id would be forgotten. */
  private final Map<Long, Long> results = new HashMap<>();

  private final Map<Long, Integer> commitsByTimestamp = new HashMap<>();
  private long periodEnd = PERIOD_MILLIS - 1;

  SerialPayments(List<String> lines) {
    this.lines = lines;
  }

  void pay(long n, long now) {
    if (now > periodEnd) {
      endPeriod();
    }
    long id = n % 13 == 0 ? n - 2 : n;
    if (results.containsKey(id)) {
      lines.add("pay " + n + " DUPLICATE " + results.get(id));
      return;
    }
    Map<String, Long> written = new LinkedHashMap<>();
    add(written, Mix.payer(n), -(n % 70));
    add(written, Mix.payee(n), n % 70);
    if (written.values().stream().anyMatch(balance -> balance < 0)) {
      results.put(id, null);
      lines.add("pay " + n + " REJECTED null");
      return;
    }
    commit(written, now);
    results.put(id, 1000 * accounts.get(Mix.payee(n)) + countRecent(n % 31, now));
    lines.add("pay " + n + " COMMITTED " + results.get(id));
  }

  void finish() {
    endPeriod();
  }

  private void add(Map<String, Long> written, String account, long amount) {
    long balance = written.getOrDefault(account, accounts.getOrDefault(account, OPENING_BALANCE));
    written.put(account, balance + amount);
  }

  private void commit(Map<String, Long> written, long now) {
    int ordinal = commitsByTimestamp.merge(now, 1, Integer::sum) - 1;
    int left = written.size();
    for (String account : written.keySet()) {
      long after = written.get(account);
      Long before = accounts.put(account, after);
      boolean last = --left == 0;
      lines.add(
          "change Change"
              + Arrays.asList(account, before, after, now, ordinal, last, written.size()));
    }
  }

  private long countRecent(long key, long now) {
    Recent row = recent.get(key);
    long count = row == null || now > row.written + RECENT_MILLIS ? 1 : row.count + 1;
    recent.put(key, new Recent(count, now));
    return count;
  }

  private void endPeriod() {
    long total = accounts.values().stream().mapToLong(Long::longValue).sum();
    lines.add(
        "total Reading" + Arrays.asList("COMPLETE", null, periodEnd, total, accounts.size(), null));
    periodEnd += PERIOD_MILLIS;
  }

  private record Recent(long count, long written) {}
}
