package io.flinktsp.internal.key;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Turns the components that a function gives into ranges of encoded keys. */
public interface KeyRanges {
  /** Returns the keys that begin with the components, or throws if no key could. */
  KeyRange rangeOf(@Nullable Object[] leading);

  /** Returns the keys that lie at a bound, which follows a prefix. */
  default KeyRange rangeAt(@Nullable Object[] prefix, @Nullable Object[] bound) {
    @Nullable Object[] all = Arrays.copyOf(prefix, prefix.length + bound.length, Object[].class);
    System.arraycopy(bound, 0, all, prefix.length, bound.length);
    return rangeOf(all);
  }
}
