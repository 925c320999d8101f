package io.flinktsp.internal.route;

import static java.util.stream.Collectors.joining;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.type.Subtypes;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * Which functions take the events of one stream.
 *
 * @param inputs the indexes of the functions
 * @param byClass whether an event's class picks its function. If not, there is only one.
 */
public record Routing(List<Integer> inputs, boolean byClass) implements Serializable {
  /** Returns the routing that gives all events to one function. */
  public static Routing to(int input) {
    return new Routing(List.of(input), false);
  }

  /**
   * Returns a routing by class for a stream of the given class, or throws with the first misuse.
   */
  public static Routing among(Definition definition, List<Integer> inputs, Class<?> streamClass) {
    if (inputs.isEmpty()) {
      throw new IllegalArgumentException(
          "'%s' has a stream of %s with no function. Give inputs() at least one."
              .formatted(definition.name(), streamClass.getName()));
    }
    List<Class<?>> classes =
        inputs.stream().<Class<?>>map(input -> eventClassOf(definition, input)).toList();
    for (int second = 1; second < inputs.size(); second++) {
      for (int first = 0; first < second; first++) {
        Optional<Class<?>> common = Subtypes.commonTo(classes.get(first), classes.get(second));
        if (common.isPresent()) {
          throw overlap(definition, inputs.get(first), inputs.get(second), common.get());
        }
      }
    }
    Routing routing = new Routing(inputs, true);
    List<Class<?>> missing =
        streamClass.isSealed() ? Subtypes.notCovered(streamClass, classes) : List.of();
    if (!missing.isEmpty()) {
      throw new IllegalArgumentException(
          "'%s' has a stream of the sealed type %s, but none of its functions (%s) takes %s. Give inputs() a function for each subclass."
              .formatted(
                  definition.name(),
                  streamClass.getName(),
                  routing.names(definition),
                  missing.stream().map(Class::getName).collect(joining(" or "))));
    }
    return routing;
  }

  /** Returns the input that stands for the stream: on the board, and in the router's uid. */
  public int first() {
    return inputs.get(0);
  }

  /** Returns the names of the functions, for a message. */
  public String names(Definition definition) {
    return inputs.stream()
        .map(definition.functions()::get)
        .map(TransactionFunction::name)
        .collect(joining(", "));
  }

  /** Returns the input that takes events of this class, and throws unless exactly one does. */
  int inputOf(Definition definition, Class<?> eventClass) {
    List<Integer> takers =
        inputs.stream()
            .filter(input -> eventClassOf(definition, input).isAssignableFrom(eventClass))
            .toList();
    if (takers.isEmpty()) {
      throw new IllegalArgumentException(
          "'%s' got an event of class %s, which none of its stream's functions (%s) takes. Give inputs() a function for it, or filter it out."
              .formatted(definition.name(), eventClass.getName(), names(definition)));
    }
    if (takers.size() > 1) {
      throw overlap(definition, takers.get(0), takers.get(1), eventClass);
    }
    return takers.get(0);
  }

  private static Class<?> eventClassOf(Definition definition, int input) {
    return definition.functions().get(input).eventType().getTypeClass();
  }

  private static IllegalArgumentException overlap(
      Definition definition, int first, int second, Class<?> common) {
    return new IllegalArgumentException(
        "Functions '%s' and '%s' of '%s' share a stream, and both take events of class %s. Give them event classes that do not overlap."
            .formatted(
                definition.functions().get(first),
                definition.functions().get(second),
                definition.name(),
                common.getName()));
  }
}
