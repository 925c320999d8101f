package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.annotation.CheckReturnValue;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * The latest tuples that one function has {@linkplain Transaction#append appended}. This object is
 * only the immutable description; the tuples live in state, under the window's name.
 *
 * <p>A new tuple is <i>staged</i>, and shows in the {@linkplain Transaction#contents contents} once
 * the window slides. A window is part of its {@linkplain TransactionFunction.Declared#owns owner}'s
 * transactions, so an abort takes back tuples and slides alike, and those transactions run one at a
 * time.
 *
 * @param <T> the type of the tuples
 */
public final class SlidingWindow<T> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final TypeInformation<T> tupleType;
  private final boolean byTime;
  private final long size;
  private final long slide;
  private final List<Trigger<T>> triggers;

  private SlidingWindow(
      String name,
      TypeInformation<T> tupleType,
      boolean byTime,
      long size,
      long slide,
      List<Trigger<T>> triggers) {
    if (slide < 1 || slide > size) {
      throw new IllegalArgumentException(
          "The slide of window '%s' is %d but must be from 1 to its size, which is %d"
              .formatted(name, slide, size));
    }
    this.name = Names.check("window", name);
    this.tupleType = requireNonNull(tupleType, "tupleType");
    this.byTime = byTime;
    this.size = size;
    this.slide = slide;
    this.triggers = triggers;
  }

  /**
   * Describes a window that shows the last {@code size} tuples, and slides whenever {@code slide}
   * are staged.
   */
  public static <T> SlidingWindow<T> ofCount(
      String name, TypeInformation<T> tupleType, int size, int slide) {
    return new SlidingWindow<>(name, tupleType, false, size, slide, List.of());
  }

  /**
   * Describes a window that ends at the last multiple of {@code slide} since the epoch, and shows
   * the tuples that were appended within {@code size} before that end. It slides when its owner
   * next uses it.
   */
  public static <T> SlidingWindow<T> ofTime(
      String name, TypeInformation<T> tupleType, Duration size, Duration slide) {
    return new SlidingWindow<>(
        name,
        tupleType,
        true,
        TimeUnit.MILLISECONDS.convert(Durations.check("size of window '" + name + "'", size)),
        TimeUnit.MILLISECONDS.convert(Durations.check("slide of window '" + name + "'", slide)),
        List.of());
  }

  /** Returns a window that runs {@code trigger} after each slide that changes its contents. */
  @CheckReturnValue
  public SlidingWindow<T> withTrigger(Trigger<T> trigger) {
    return new SlidingWindow<>(
        name,
        tupleType,
        byTime,
        size,
        slide,
        Lists.with(triggers, requireNonNull(trigger, "trigger")));
  }

  /** Returns the name under which the tuples are stored. */
  public String name() {
    return name;
  }

  /** Returns the type of the tuples. */
  public TypeInformation<T> tupleType() {
    return tupleType;
  }

  /** Tells whether size and slide are in milliseconds, or else in tuples. */
  @Internal
  public boolean isByTime() {
    return byTime;
  }

  /** Returns how much the window shows. */
  @Internal
  public long size() {
    return size;
  }

  /** Returns how far it moves at a time. */
  @Internal
  public long slide() {
    return slide;
  }

  /** Returns the triggers, in the order in which they run. */
  @Internal
  public List<Trigger<T>> triggers() {
    return triggers;
  }

  @Override
  public String toString() {
    return name;
  }

  /**
   * Reacts to a slide, inside the transaction that caused it and on the rows that this declared.
   *
   * @param <T> the type of the tuples
   */
  @FunctionalInterface
  public interface Trigger<T> extends Step {
    /**
     * Takes the tuples that show from now on and those that no longer do, oldest first. A tuple
     * that time has passed over unseen is in both.
     */
    void onSlide(List<T> entered, List<T> left, Transaction tx) throws Exception;
  }
}
