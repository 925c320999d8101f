package io.flinktsp.simulation;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * A task's channels to the next operator. Writes happen one by one, and the task does nothing else
 * until they are done, so a full channel can stop it in the middle of a broadcast.
 */
final class Outlet {
  private final Channel[] channels;
  private final Queue<Write> writes = new ArrayDeque<>();

  Outlet(List<Gate> receivers) {
    channels = receivers.stream().map(Gate::connect).toArray(Channel[]::new);
  }

  void send(int receiver, Item item) {
    writes.add(new Write(channels[receiver], item));
  }

  void broadcast(Item item) {
    for (Channel channel : channels) {
      writes.add(new Write(channel, item));
    }
  }

  /** Flink passes a task no input while any of its channels is full. */
  boolean isAvailable() {
    for (Channel channel : channels) {
      if (!channel.hasRoom()) {
        return false;
      }
    }
    return true;
  }

  boolean isWriting() {
    return !writes.isEmpty();
  }

  boolean canWrite() {
    Write next = writes.element();
    return next.channel.hasRoom() || !next.item.needsRoom();
  }

  void write() {
    Write next = writes.remove();
    next.channel.items.add(next.item);
  }

  @Override
  public String toString() {
    return writes.size() + " writes due, " + (isAvailable() ? "available" : "back-pressured");
  }

  private record Write(Channel channel, Item item) {}
}
