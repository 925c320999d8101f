package io.flinktsp.examples.faults;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Works out what {@link MixJob} must write, in a serial loop over the JDK's collections. It runs
 * none of the library's code and none of the job's procedures, and takes from the {@link Mix} only
 * what each number stands for. The four parts share no table, so each is a class of its own.
 */
final class Reference {
  private Reference() {}

  static List<String> linesOf(long numbers) {
    List<String> lines = new ArrayList<>();
    SerialLists lists = new SerialLists(lines);
    SerialPayments payments = new SerialPayments(lines);
    SerialScans scans = new SerialScans(lines);
    SerialLeases leases = new SerialLeases(lines);
    SerialTolls tolls = new SerialTolls(lines);
    Map<List<Long>, Long> sums = new HashMap<>();
    for (long n = 0; n < numbers; n++) {
      long now = Mix.timestampOf(n);
      if (n % 2 == 0) {
        lists.append(n, now);
      } else {
        payments.pay(n, now);
      }
      if (n % 25 == 0) {
        scans.sample(n);
      }
      if (n % 7 == 0) {
        scans.forward(n);
      }
      if (n % 9 == 0) {
        leases.lease(n, now);
      }
      if (n % 11 == 0) {
        tolls.toll(n, now);
      }
      if (n % 401 == 0) {
        tolls.inspect(n, now);
      }
      sums.merge(List.of(now - now % MixJob.WINDOW_MILLIS, n % MixJob.WINDOW_KEYS), n, Long::sum);
    }
    tolls.closeBefore(Long.MAX_VALUE);
    lists.finish();
    payments.finish();
    leases.finish(Mix.timestampOf(numbers - 1));
    sums.forEach((key, sum) -> lines.add(MixJob.windowLine(key.get(0), key.get(1), sum)));
    return lines;
  }
}
