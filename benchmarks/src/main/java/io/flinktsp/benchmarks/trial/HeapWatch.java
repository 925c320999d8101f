package io.flinktsp.benchmarks.trial;

import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** Notes the most heap that any collection leaves. */
public final class HeapWatch {
  private final List<MemoryPoolMXBean> pools =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP)
          .toList();
  private final AtomicLong peakBytes = new AtomicLong();

  public void start() {
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      ((NotificationEmitter) collector)
          .addNotificationListener((collection, unused) -> note(collection), null, null);
    }
  }

  /** Makes a full collection, and returns what it left. */
  public long collect() {
    System.gc();
    long bytes = pools.stream().mapToLong(pool -> pool.getCollectionUsage().getUsed()).sum();
    peakBytes.accumulateAndGet(bytes, Math::max);
    return bytes;
  }

  public long peakBytes() {
    return peakBytes.get();
  }

  private void note(Notification collection) {
    long bytes =
        GarbageCollectionNotificationInfo.from((CompositeData) collection.getUserData())
            .getGcInfo()
            .getMemoryUsageAfterGc()
            .entrySet()
            .stream()
            .filter(usage -> pools.stream().anyMatch(pool -> pool.getName().equals(usage.getKey())))
            .mapToLong(usage -> usage.getValue().getUsed())
            .sum();
    peakBytes.accumulateAndGet(bytes, Math::max);
  }
}
