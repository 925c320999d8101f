package io.flinktsp.internal.store;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A page of other pages. */
final class Branch extends Page {
  /** Null for a child that is as the state has it, so that clean pages can leave the heap. */
  final @Nullable Page[] children;

  /** The number of each child that has one. */
  final long[] childNumbers;

  Branch(byte[][] keys, @Nullable Page[] children, long[] childNumbers, long number) {
    this(keys, KeyHeads.of(keys, 1), children, childNumbers, lengthOf(keys), number);
  }

  private Branch(
      byte[][] keys,
      long[] heads,
      @Nullable Page[] children,
      long[] childNumbers,
      long bytes,
      long number) {
    super(keys, heads, bytes, number);
    this.children = children;
    this.childNumbers = childNumbers;
  }

  static Branch above(Page only) {
    return new Branch(new byte[][] {{}}, new Page[] {only}, new long[1], UNNUMBERED);
  }

  /** Returns the place of the child that would have the key. */
  int indexOf(byte[] key) {
    int at = KeyHeads.search(heads, keys, 1, key);
    return at < 0 ? ~at - 1 : at;
  }

  Page child(int at, PageSource source) {
    Page child = children[at];
    return child != null ? child : source.read(childNumbers[at]);
  }

  /** A child keeps its number, so this changes nothing that the state has of the branch. */
  Branch withChild(int at, Page child) {
    Branch changed = new Branch(keys, heads, children.clone(), childNumbers, bytes, number);
    changed.children[at] = child;
    changed.stored = stored;
    return changed;
  }

  Branch withHalvesOf(int at, Page child) {
    int middle = child.size() / 2;
    byte[][] bounds = resized(keys, at + 1, 1);
    bounds[at + 1] = child.keys[middle];
    Branch changed =
        new Branch(
            bounds,
            KeyHeads.afterInsert(heads, bounds, 1, at + 1),
            resized(children, at + 1, 1),
            resized(childNumbers, at + 1, 1),
            bytes + bounds[at + 1].length,
            number);
    changed.childNumbers[at + 1] = UNNUMBERED;
    changed.children[at] = child.part(0, middle, child.number);
    changed.children[at + 1] = child.part(middle, child.size(), UNNUMBERED);
    return changed;
  }

  Branch without(int at) {
    return new Branch(
        resized(keys, at, -1), resized(children, at, -1), resized(childNumbers, at, -1), number);
  }

  @Override
  Branch part(int from, int to, long partsNumber) {
    return new Branch(
        Arrays.copyOfRange(keys, from, to),
        Arrays.copyOfRange(children, from, to),
        Arrays.copyOfRange(childNumbers, from, to),
        partsNumber);
  }
}
