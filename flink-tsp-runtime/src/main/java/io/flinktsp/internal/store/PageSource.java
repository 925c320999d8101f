package io.flinktsp.internal.store;

/** Where a tree finds what it does not hold itself. Any worker may call it. */
interface PageSource {
  /** That of a tree which is all on the heap. Narrow pages make its writes copy little. */
  PageSource HEAP =
      new PageSource() {
        @Override
        public boolean isTooLarge(Page page) {
          return page.size() > 32;
        }

        @Override
        public Page read(long number) {
          throw new IllegalStateException("A tree on the heap has all its pages");
        }

        @Override
        public Object valueOf(Object held) {
          return held;
        }

        @Override
        public void notePinned(long weight) {}
      };

  boolean isTooLarge(Page page);

  Page read(long number);

  /** Returns the value for what a {@link Leaf} holds. */
  Object valueOf(Object held);

  /** Hears that the tree holds so much more on the heap, until it is next written to the state. */
  void notePinned(long weight);
}
