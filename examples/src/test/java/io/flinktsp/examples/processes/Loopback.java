package io.flinktsp.examples.processes;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Where the servers listen. */
public final class Loopback {
  public static final String ADDRESS = "127.0.0.1";

  /**
   * Below the ports that the system hands out, since a server must get its own back at a restart.
   */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(10_000, 19_000));

  private Loopback() {}

  /** Never returns the same port twice. */
  public static int freePort() throws IOException {
    for (; ; ) {
      int port = NEXT_PORT.getAndIncrement();
      try {
        new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
        return port;
      } catch (BindException taken) {
        // The next one will do.
      }
    }
  }
}
