/**
 * The library's own encoding of keys. Equal keys have equal bytes, the bytes sort as the keys do,
 * and the leading components of a key are a prefix of its bytes. Flink's serializers promise none
 * of that. These bytes are stored, so they can change only with the version of the stored format.
 */
@NullMarked
package io.flinktsp.internal.key;

import org.jspecify.annotations.NullMarked;
