package io.flinktsp.examples.faults;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The part of the {@link Reference} that stands for {@link Leases}. */
final class SerialLeases {
  private static final long REMINDER_MILLIS = 25;
  private static final long EXPIRY_MILLIS = 40;
  private static final long BILLING_MILLIS = 45;
  private static final long LOOK_BACK_MILLIS = 60;

  private final List<String> lines;
  private final Map<Long, Long> dues = new HashMap<>();

  /** By tenant, and in that order, because leases that expire together act in it. */
  private final Map<Long, Version> leases = new TreeMap<>();

  /** By tenant, every write from the oldest to the newest. */
  private final Map<Long, List<Version>> history = new HashMap<>();

  /** When each is due, in the order in which they were scheduled. */
  private final Map<Timer, Long> timers = new LinkedHashMap<>();

  /** The first millisecond whose expiries and timers have not yet run. */
  private long clock;

  SerialLeases(List<String> lines) {
    this.lines = lines;
  }

  void lease(long n, long now) {
    while (clock < now) {
      endMillisecond();
    }
    long tenant = Leases.tenantOf(n);
    long desk = Leases.deskOf(n);
    boolean leaves = n % 4 == 0;
    String start = "lease " + n + " at " + now;
    if (n % 17 == 0) {
      lines.add(start + " REJECTED unlucky");
      return;
    }
    if (!leaves && tenantAt(desk).orElse(tenant) != tenant) {
      lines.add(start + " REJECTED " + Leases.BY_DESK.rejection());
      return;
    }
    Optional<Long> neighbour = tenantAt((desk + 1) % Leases.DESKS);
    lines.add(start + " COMMITTED " + neighbour + " " + deskAsOf(tenant, now - LOOK_BACK_MILLIS));
    if (leaves) {
      delete(tenant);
      timers.remove(new Timer(Kind.REMIND, tenant));
    } else {
      leases.put(tenant, new Version(now, Optional.of(desk)));
      historyOf(tenant).add(leases.get(tenant));
      schedule(new Timer(Kind.REMIND, tenant), REMINDER_MILLIS);
      timers.remove(new Timer(Kind.REMIND, (tenant + 1) % Leases.TENANTS));
    }
    if (tenant < 3) {
      schedule(new Timer(Kind.BILL, tenant), BILLING_MILLIS);
    }
  }

  /** Bills go on only as far as the last event of any input. All else that is pending runs. */
  void finish(long lastTimestamp) {
    while (clock <= lastTimestamp) {
      endMillisecond();
    }
    timers.keySet().removeIf(timer -> timer.kind == Kind.BILL);
    while (!leases.isEmpty() || !timers.isEmpty()) {
      endMillisecond();
    }
  }

  /** After a millisecond's events come its expiries, and then its timers. */
  private void endMillisecond() {
    for (long tenant : List.copyOf(leases.keySet())) {
      if (leases.get(tenant).written + EXPIRY_MILLIS == clock) {
        delete(tenant);
        charge("evict", tenant, 100);
      }
    }
    for (Timer timer : List.copyOf(timers.keySet())) {
      if (timers.remove(timer, clock)) {
        fire(timer);
      }
    }
    clock++;
  }

  private void fire(Timer timer) {
    if (timer.kind == Kind.REMIND) {
      charge("remind", timer.tenant, 1);
    } else {
      long writes =
          historyOf(timer.tenant).stream()
              .filter(past -> past.written >= clock - LOOK_BACK_MILLIS && past.written < clock)
              .count();
      charge("bill", timer.tenant, writes);
      schedule(timer, BILLING_MILLIS);
    }
  }

  private void schedule(Timer timer, long delayMillis) {
    timers.remove(timer);
    timers.put(timer, clock + delayMillis);
  }

  private void charge(String kind, long tenant, long amount) {
    long owed = dues.merge(tenant, amount, Long::sum);
    lines.add(kind + " " + tenant + " at " + clock + " COMMITTED " + owed);
  }

  private void delete(long tenant) {
    if (leases.remove(tenant) != null) {
      historyOf(tenant).add(new Version(clock, Optional.empty()));
    }
  }

  private Optional<Long> tenantAt(long desk) {
    return leases.keySet().stream()
        .filter(tenant -> leases.get(tenant).desk.orElseThrow() == desk)
        .findFirst();
  }

  private Optional<Long> deskAsOf(long tenant, long timestamp) {
    return historyOf(tenant).stream()
        .filter(past -> past.written <= timestamp)
        .reduce((older, newer) -> newer)
        .flatMap(Version::desk);
  }

  private List<Version> historyOf(long tenant) {
    return history.computeIfAbsent(tenant, missing -> new ArrayList<>());
  }

  private enum Kind {
    REMIND,
    BILL
  }

  private record Timer(Kind kind, long tenant) {}

  /** A deletion has no desk. */
  private record Version(long written, Optional<Long> desk) {}
}
