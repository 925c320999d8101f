package io.flinktsp.internal.engine;

/** One transaction after another, on the calling thread. */
final class SerialSchedule implements Schedule {
  private final Worker worker;
  private final Logbook logbook = new Logbook();

  SerialSchedule(Worker worker) {
    this.worker = worker;
  }

  @Override
  public void run(Wave wave) throws Exception {
    long start = System.nanoTime();
    worker.runAll(wave, 0, wave.size());
    logbook.countSerial(System.nanoTime() - start, true);
  }

  @Override
  public Logbook logbook() {
    return logbook;
  }
}
