package io.flinktsp.internal.key;

import java.math.BigInteger;

/**
 * Gives each int a {@linkplain RowKey code} such that neighbouring ones are dealt evenly to any
 * number of shards. Hashing 80 warehouses onto 8 shards would leave one with half as many again.
 *
 * <p>Flink takes a key's group from the Murmur hash of its {@code hashCode}, which is the high half
 * of a product of the code. Both steps can be run backwards from the group that is wanted. The low
 * half of the product holds the int itself. All this is part of the stored format.
 */
public final class Dealing {
  /**
   * Each block of so many numbers starts at a group by chance, so that ids with a stride spread
   * too.
   */
  private static final int BLOCK_BITS = 7;

  /**
   * Found by a search for the most even shares, over the usual counts of key groups and of shards.
   */
  private static final int GROUPS_PER_STEP = 3791;

  private static final long FROM_PRODUCT = inverseOf(RowKey.GOLDEN_RATIO);

  // These undo the multiplications of the Murmur hash, last first.
  private static final int UNDO_LAST_MIX = (int) inverseOf(0xC2B2AE35);
  private static final int UNDO_FIRST_MIX = (int) inverseOf(0x85EBCA6B);
  private static final int UNDO_FIVE = (int) inverseOf(5);
  private static final int UNDO_SECOND = (int) inverseOf(0x1B873593);
  private static final int UNDO_FIRST = (int) inverseOf(0xCC9E2D51);

  private Dealing() {}

  public static long codeOf(int number) {
    int inBlock = number & ((1 << BLOCK_BITS) - 1);
    int murmur =
        (inBlock * GROUPS_PER_STEP + RowKey.hash(number >>> BLOCK_BITS)) & Integer.MAX_VALUE;
    return ((long) withMurmurHash(murmur) << Integer.SIZE | Integer.toUnsignedLong(number))
        * FROM_PRODUCT;
  }

  public static int numberOf(long code) {
    return (int) (code * RowKey.GOLDEN_RATIO);
  }

  private static int withMurmurHash(int hash) {
    int bits = (hash ^ hash >>> 16) * UNDO_LAST_MIX;
    bits = (bits ^ bits >>> 13 ^ bits >>> 26) * UNDO_FIRST_MIX;
    bits = ((bits ^ bits >>> 16 ^ Integer.BYTES) - 0xE6546B64) * UNDO_FIVE;
    return Integer.rotateRight(Integer.rotateRight(bits, 13) * UNDO_SECOND, 15) * UNDO_FIRST;
  }

  private static long inverseOf(long odd) {
    return BigInteger.valueOf(odd).modInverse(BigInteger.ONE.shiftLeft(Long.SIZE)).longValue();
  }
}
