package io.flinktsp.api;

import java.io.IOException;
import java.io.Serializable;
import java.util.zip.CRC32;
import org.apache.flink.util.InstantiationUtil;

/** Tells, from one run of a job to the next, that a function has been swapped for another. */
final class Fingerprints {
  private Fingerprints() {}

  /** A lambda's bytes have its method's name and what it has captured, but not its code. */
  static long of(Serializable function, String subject) {
    CRC32 checksum = new CRC32();
    try {
      checksum.update(InstantiationUtil.serializeObject(function));
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "%s cannot be sent to the cluster, because it holds something that is not serializable: %s"
              .formatted(subject, e.getMessage()),
          e);
    }
    return checksum.getValue();
  }
}
