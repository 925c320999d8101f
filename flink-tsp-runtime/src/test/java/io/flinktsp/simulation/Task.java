package io.flinktsp.simulation;

/** Stands for a thread. The simulation picks one that can act, and lets it take one small step. */
interface Task {
  boolean canAct();

  void act() throws Exception;
}
