package io.flinktsp.simulation;

import java.util.ArrayList;
import java.util.List;

/**
 * A task's input channels. Watermarks pass as through Flink's {@code StatusWatermarkValve}, and
 * barriers are aligned as by its {@code SingleCheckpointBarrierHandler}.
 */
final class Gate {
  private final Dice dice;
  private final int capacity;
  private final List<Channel> channels = new ArrayList<>();
  private long watermark = Long.MIN_VALUE;
  private long checkpoint = -1;
  private int aligned;

  Gate(Dice dice) {
    this.dice = dice;
    capacity = dice.among(1, 1, 2, 4, 1000);
  }

  Channel connect() {
    Channel channel = new Channel(capacity);
    channels.add(channel);
    return channel;
  }

  boolean isReadable() {
    for (Channel channel : channels) {
      if (channel.isReadable()) {
        return true;
      }
    }
    return false;
  }

  /** Reads an item from any channel, and returns what the task gets to see of it, or null. */
  Item read() {
    Channel channel;
    do {
      channel = dice.among(channels);
    } while (!channel.isReadable());
    Item item = channel.items.remove();
    if (item instanceof Item.Watermark next) {
      channel.watermark = Math.max(channel.watermark, next.timestamp());
      return leastWatermark();
    } else if (item instanceof Item.Barrier barrier) {
      return align(channel, barrier);
    } else if (item instanceof Item.Cancel cancel) {
      return cancel(cancel);
    }
    return item;
  }

  @Override
  public String toString() {
    return "watermark %d, checkpoint %d, channels %s"
        .formatted(
            watermark,
            checkpoint,
            channels.stream().map(c -> c.items.size() + (c.blocked ? " blocked" : "")).toList());
  }

  private Item leastWatermark() {
    long least = Long.MAX_VALUE;
    for (Channel channel : channels) {
      least = Math.min(least, channel.watermark);
    }
    if (least == watermark) {
      return null;
    }
    watermark = least;
    return new Item.Watermark(least);
  }

  private Item align(Channel channel, Item.Barrier barrier) {
    if (isOver(barrier.checkpoint())) {
      return null;
    }
    Item subsumed = null;
    if (barrier.checkpoint() > checkpoint) {
      subsumed = aligned > 0 ? new Item.Cancel(checkpoint) : null;
      unblock();
      checkpoint = barrier.checkpoint();
    }
    channel.blocked = true;
    if (++aligned < channels.size()) {
      return subsumed;
    }
    unblock();
    return barrier;
  }

  private Item cancel(Item.Cancel cancel) {
    if (isOver(cancel.checkpoint())) {
      return null;
    }
    checkpoint = cancel.checkpoint();
    unblock();
    return cancel;
  }

  private boolean isOver(long id) {
    return id < checkpoint || (id == checkpoint && aligned == 0);
  }

  private void unblock() {
    aligned = 0;
    channels.forEach(channel -> channel.blocked = false);
  }
}
