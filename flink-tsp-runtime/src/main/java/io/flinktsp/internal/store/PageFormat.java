package io.flinktsp.internal.store;

import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;

/** The bytes of a page in the state. A root also says which page number its tree gives out next. */
public final class PageFormat {
  private PageFormat() {}

  /** Takes a row's encoded key and its serialized value. */
  public interface RowVisitor {
    void visit(byte[] key, byte[] value) throws Exception;
  }

  /** Shows the visitor the rows in a stored page, which has none unless it is a leaf. */
  public static void forEachRow(byte[] stored, RowVisitor visitor) throws Exception {
    if (read(stored, Page.UNNUMBERED) instanceof Leaf leaf) {
      for (int at = 0; at < leaf.size(); at++) {
        visitor.visit(leaf.keys[at], ((Leaf.Serialized) leaf.values[at]).bytes());
      }
    }
  }

  static long nextNumberIn(byte[] root) throws IOException {
    return VarInts.read(new DataInputDeserializer(root));
  }

  static Page read(byte[] stored, long number) throws IOException {
    DataInputView in = new DataInputDeserializer(stored);
    VarInts.read(in);
    boolean isLeaf = in.readBoolean();
    byte[][] keys = new byte[VarInts.readInt(in)][];
    for (int at = 0; at < keys.length; at++) {
      keys[at] = VarInts.readBytes(in);
    }
    Page page = isLeaf ? readLeaf(keys, number, in) : readBranch(keys, number, in);
    page.stored = true;
    return page;
  }

  /**
   * Takes a page whose children all have their numbers, and 0 as the next one unless it is a root.
   */
  static byte[] write(Page page, long nextNumber, TypeSerializer<Object> values)
      throws IOException {
    DataOutputSerializer out = new DataOutputSerializer((int) page.bytes + 8 * page.size() + 16);
    VarInts.write(nextNumber, out);
    out.writeBoolean(page instanceof Leaf);
    VarInts.write(page.size(), out);
    for (byte[] key : page.keys) {
      VarInts.writeBytes(key, out);
    }
    if (page instanceof Branch branch) {
      for (long child : branch.childNumbers) {
        VarInts.write(child, out);
      }
    } else {
      writeValues((Leaf) page, values, out);
    }
    return out.getCopyOfBuffer();
  }

  private static void writeValues(Leaf leaf, TypeSerializer<Object> values, DataOutputView out)
      throws IOException {
    DataOutputSerializer one = new DataOutputSerializer(64);
    for (Object value : leaf.values) {
      if (value instanceof Leaf.Serialized serialized) {
        VarInts.writeBytes(serialized.bytes(), out);
      } else {
        one.clear();
        values.serialize(value, one);
        VarInts.write(one.length(), out);
        out.write(one.getSharedBuffer(), 0, one.length());
      }
    }
  }

  private static Leaf readLeaf(byte[][] keys, long number, DataInputView in) throws IOException {
    Object[] values = new Object[keys.length];
    int[] sizes = new int[keys.length];
    for (int at = 0; at < keys.length; at++) {
      byte[] value = VarInts.readBytes(in);
      values[at] = new Leaf.Serialized(value);
      sizes[at] = value.length;
    }
    return new Leaf(keys, values, sizes, number);
  }

  private static Branch readBranch(byte[][] keys, long number, DataInputView in)
      throws IOException {
    long[] children = new long[keys.length];
    for (int at = 0; at < keys.length; at++) {
      children[at] = VarInts.read(in);
    }
    return new Branch(keys, new Page[keys.length], children, number);
  }
}
