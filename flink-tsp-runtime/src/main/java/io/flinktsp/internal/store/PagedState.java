package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyGroups;
import io.flinktsp.internal.key.PageId;
import io.flinktsp.internal.key.RowKey;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each partition of a table as the pages of its {@link BTree}, since Flink's state has no
 * seek. The root is stored under the partition's key, and each other page under a key of its own in
 * the same key group. Only pages that have changed are written.
 *
 * <p>Workers read pages while a wave runs, and write partitions if the cache is full. All else
 * belongs to the task thread, between waves.
 */
final class PagedState implements RowState<Object> {
  private static final int MIN_WIDTH = 3;
  private static final int MAX_WIDTH = 64;
  private static final int MAX_LEAF_BYTES = 16 * 1024;

  private final RowState<byte[]> roots;
  private final RowState<byte[]> pages;
  private final KeyGroups groups;
  private final int width;
  private final long cacheBytes;
  private final LongAdder pinned = new LongAdder();

  // Guarded by this. The cache has clean pages only, the least recently used first.
  private final TypeSerializer<Object> values;
  private final Map<PageId, Page> cache = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
  private long cachedBytes;

  /** A cache of very few rows gets pages of very few. */
  PagedState(
      RowState<byte[]> roots,
      RowState<byte[]> pages,
      KeyGroups groups,
      TypeSerializer<Object> values,
      int cacheRows,
      long cacheBytes) {
    this.roots = roots;
    this.pages = pages;
    this.groups = groups;
    this.values = values;
    this.cacheBytes = cacheBytes;
    width = Math.max(MIN_WIDTH, Math.min(MAX_WIDTH, cacheRows));
  }

  BTree newTree(RowKey partition) {
    return new BTree(Leaf.empty(), new Source(partition, 1), null);
  }

  /** Returns about what the trees hold on the heap, beside the cache. */
  long pinnedBytes() {
    return pinned.sum();
  }

  void forgetPinnedBytes() {
    pinned.reset();
  }

  @Override
  public @Nullable Object read(RowKey partition) throws Exception {
    byte[] stored = roots.read(partition);
    if (stored == null) {
      return null;
    }
    Page root = PageFormat.read(stored, Page.UNNUMBERED);
    pinned.add(root.weight());
    return new BTree(root, new Source(partition, PageFormat.nextNumberIn(stored)), null);
  }

  @Override
  public synchronized void write(RowKey partition, @Nullable Object value) throws Exception {
    if (!(value instanceof BTree tree)) {
      roots.write(partition, null);
      return;
    }
    for (BTree.Dropped page = tree.dropped; page != null; page = page.next()) {
      PageId id = new PageId(partition, page.number());
      pages.write(id.toKey(groups), null);
      forget(id);
    }
    tree.dropped = null;
    Source source = (Source) tree.source;
    long numbered = source.nextNumber;
    writeChildren(tree.root, source);
    if (!tree.root.stored || source.nextNumber != numbered) {
      roots.write(
          partition, tree.isVoid() ? null : PageFormat.write(tree.root, source.nextNumber, values));
      tree.root.stored = true;
    }
  }

  @Override
  public long placeOf(long code) {
    return roots.placeOf(code);
  }

  @Override
  public Stream<RowKey> keys() {
    return roots.keys();
  }

  private void writeChildren(Page page, Source source) throws Exception {
    if (!(page instanceof Branch branch)) {
      return;
    }
    for (int at = 0; at < branch.size(); at++) {
      Page child = branch.children[at];
      if (child != null) {
        branch.childNumbers[at] = writePage(child, source);
        branch.children[at] = null;
      }
    }
  }

  private long writePage(Page page, Source source) throws Exception {
    if (page.number == Page.UNNUMBERED) {
      page.number = source.nextNumber++;
    }
    writeChildren(page, source);
    PageId id = new PageId(source.partition, page.number);
    if (!page.stored) {
      pages.write(id.toKey(groups), PageFormat.write(page, 0, values));
      page.stored = true;
    }
    remember(id, page);
    return page.number;
  }

  private synchronized Page readPage(PageId id) throws Exception {
    Page page = cache.get(id);
    if (page == null) {
      page =
          PageFormat.read(
              requireNonNull(pages.read(id.toKey(groups)), "A page is missing from the state"),
              id.number());
      remember(id, page);
    }
    return page;
  }

  private synchronized Object deserialize(byte[] value) throws IOException {
    return values.deserialize(new DataInputDeserializer(value));
  }

  private void remember(PageId id, Page page) {
    forget(id);
    cache.put(id, page);
    cachedBytes += page.weight();
    for (Iterator<Page> oldest = cache.values().iterator();
        cachedBytes > cacheBytes;
        oldest.remove()) {
      cachedBytes -= oldest.next().weight();
    }
  }

  private void forget(PageId id) {
    Page old = cache.remove(id);
    cachedBytes -= old == null ? 0 : old.weight();
  }

  /** The pages of one partition. */
  private final class Source implements PageSource {
    final RowKey partition;
    long nextNumber;

    Source(RowKey partition, long nextNumber) {
      this.partition = partition;
      this.nextNumber = nextNumber;
    }

    @Override
    public boolean isTooLarge(Page page) {
      return page.size() > width
          || (page instanceof Leaf && page.size() > 1 && page.bytes > MAX_LEAF_BYTES);
    }

    @Override
    public Page read(long number) {
      try {
        return readPage(new PageId(partition, number));
      } catch (Exception e) {
        throw new AccessError(e);
      }
    }

    @Override
    public Object valueOf(Object held) {
      try {
        return held instanceof Leaf.Serialized serialized ? deserialize(serialized.bytes()) : held;
      } catch (IOException | RuntimeException e) {
        throw new AccessError(e);
      }
    }

    @Override
    public void notePinned(long weight) {
      pinned.add(weight);
    }
  }
}
