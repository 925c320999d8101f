package io.flinktsp.oracle;

import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.types.Either;
import org.apache.flink.types.Row;

/**
 * A type of value that has one number at the bottom of some layers of other types.
 *
 * @param overwrite changes the number in place, at the deepest level that can change at all
 */
@SuppressWarnings("unchecked") // Each shape is given only the values that it has made.
public record ValueShape(
    String name,
    TypeInformation<?> type,
    LongFunction<Object> make,
    ToLongFunction<Object> number,
    BiFunction<Object, Long, Object> overwrite) {
  private static final List<ValueShape> LEAVES =
      List.of(
          new ValueShape("Long", Types.LONG, n -> n, v -> (Long) v, (v, n) -> n),
          leaf(
              "long[]",
              Types.PRIMITIVE_ARRAY(Types.LONG),
              n -> new long[] {n},
              v -> v[0],
              (v, n) -> v[0] = n),
          dates(),
          leaf(
              "StringBuilder",
              Types.GENERIC(StringBuilder.class),
              n -> new StringBuilder().append(n),
              v -> Long.parseLong(v.toString()),
              (v, n) -> v.replace(0, v.length(), Long.toString(n))));

  private static final List<UnaryOperator<ValueShape>> LAYERS =
      List.of(
          s -> s.in("record", pojo(Box.class, s), Box::new, Box::held),
          s -> s.in("POJO", pojo(Cell.class, s), Cell::of, v -> v.held, (v, x) -> v.held = x),
          s -> s.<Cell>in("subclass", pojo(Cell.class, s), SubCell::new, v -> v.held),
          s ->
              s.in(
                  "tuple",
                  Types.TUPLE(Types.STRING, s.type),
                  x -> Tuple2.of("", x),
                  v -> v.f1,
                  (v, x) -> v.f1 = x),
          s ->
              s.in(
                  "list",
                  Types.LIST(s.type),
                  x -> new ArrayList<>(List.of(x)),
                  v -> v.get(0),
                  (v, x) -> v.set(0, x)),
          s ->
              s.in(
                  "map",
                  Types.MAP(Types.STRING, s.type),
                  x -> new HashMap<>(Map.of("k", x)),
                  v -> v.get("k"),
                  (v, x) -> v.put("k", x)),
          s ->
              s.in(
                  "row",
                  Types.ROW(s.type),
                  x -> Row.of(new Object[] {x}),
                  v -> v.getField(0),
                  (v, x) -> v.setField(0, x)),
          s -> s.in("either", Types.EITHER(Types.INT, s.type), Either::Right, Either::right),
          s ->
              s.in(
                  "array",
                  Types.OBJECT_ARRAY(pojo(Box.class, s)),
                  x -> new Box[] {new Box(x)},
                  v -> v[0].held,
                  (v, x) -> v[0] = new Box(x)),
          s -> s.in("List.of", Types.GENERIC(List.class), x -> List.of(x), v -> v.get(0)),
          s -> s.in("Optional", Types.GENERIC(Optional.class), Optional::of, Optional::get),
          s -> s.in("hidden record", TypeInformation.of(Hidden.class), Hidden::new, Hidden::held),
          s -> s.in("sealed", TypeInformation.of(Choice.class), Some::new, Some::held),
          s -> s.in("data class", TypeInformation.of(Data.class), Data::new, v -> v.held));

  /** Draws a shape of up to four layers. */
  public static ValueShape draw(SplittableRandom random) {
    ValueShape shape = LEAVES.get(random.nextInt(LEAVES.size()));
    for (int depth = random.nextInt(1, 5); depth > 0; depth--) {
      shape = LAYERS.get(random.nextInt(LAYERS.size())).apply(shape);
    }
    return shape;
  }

  /** Returns each layer around each layer around an array, and each layer around each leaf. */
  public static List<ValueShape> allSmall() {
    List<ValueShape> all = new ArrayList<>();
    for (UnaryOperator<ValueShape> outer : LAYERS) {
      LEAVES.forEach(leaf -> all.add(outer.apply(leaf)));
      LAYERS.forEach(inner -> all.add(outer.apply(inner.apply(LEAVES.get(1)))));
    }
    return all;
  }

  public TypeInformation<Object> anyType() {
    return (TypeInformation<Object>) type;
  }

  @Override
  public String toString() {
    return name;
  }

  @SuppressWarnings("JavaUtilDate") // It is the one basic type of Flink that can change.
  private static ValueShape dates() {
    return leaf("Date", TypeInformation.of(Date.class), Date::new, Date::getTime, Date::setTime);
  }

  private static <T> ValueShape leaf(
      String name,
      TypeInformation<?> type,
      LongFunction<T> make,
      ToLongFunction<T> get,
      ObjLongConsumer<T> set) {
    return new ValueShape(
        name,
        type,
        make::apply,
        value -> get.applyAsLong((T) value),
        (value, number) -> {
          set.accept((T) value, number);
          return value;
        });
  }

  private static TypeInformation<?> pojo(Class<?> type, ValueShape held) {
    return Types.POJO(type, Map.of("held", held.type));
  }

  private <T> ValueShape in(
      String layer, TypeInformation<?> outer, Function<Object, T> wrap, Function<T, Object> get) {
    return in(layer, outer, wrap, get, null);
  }

  /** The setter is null for a layer that cannot change. */
  @SuppressWarnings("ReferenceEquality") // The same object means that it has changed in place.
  private <T> ValueShape in(
      String layer,
      TypeInformation<?> outer,
      Function<Object, T> wrap,
      Function<T, Object> get,
      BiConsumer<T, Object> set) {
    return new ValueShape(
        layer + " of " + name,
        outer,
        n -> wrap.apply(make.apply(n)),
        value -> number.applyAsLong(get.apply((T) value)),
        (value, n) -> {
          Object before = get.apply((T) value);
          Object after = overwrite.apply(before, n);
          if (after != before && set == null) {
            return wrap.apply(after);
          } else if (after != before) {
            set.accept((T) value, after);
          }
          return value;
        });
  }

  /** A record that Flink serializes itself. */
  public record Box(Object held) {}

  /** A mutable POJO. */
  public static class Cell {
    public Object held;

    static Cell of(Object held) {
      Cell cell = new Cell();
      cell.held = held;
      return cell;
    }
  }

  /** No POJO, so it goes to Kryo though its table's type does not show that. */
  private static final class SubCell extends Cell {
    SubCell(Object held) {
      this.held = held;
    }
  }

  private record Hidden(Object held) {}

  /** A sealed interface of records. */
  public sealed interface Choice {}

  /** The choice that holds something. */
  public record Some(Object held) implements Choice {}

  /** The other choice. */
  public record None() implements Choice {}

  /** What Kotlin makes of a data class. */
  public static final class Data {
    private final Object held;

    public Data(Object held) {
      this.held = held;
    }
  }
}
