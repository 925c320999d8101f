package io.flinktsp.internal.type;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.flink.api.java.typeutils.TypeExtractor;

/** Says why Flink has no serializer of its own for a class, which it only tells the log. */
public final class KryoCause {
  private KryoCause() {}

  /** Returns the cause as the rest of a sentence that begins with the class's name. */
  public static String of(Class<?> type) {
    if (type == Object.class) {
      return "stands for a type that is not known, such as a type parameter";
    }
    if (type.isInterface()) {
      return type.isSealed() ? "is a sealed interface" : "is an interface";
    }
    if (type.getName().startsWith("java.")) {
      return "is a class of the JDK for which Flink has no serializer";
    }
    if (!Modifier.isPublic(type.getModifiers())) {
      return type.isRecord() ? "is a record that is not public" : "is a class that is not public";
    }
    List<Field> fields = TypeExtractor.getAllDeclaredFields(type, true);
    if (fields.isEmpty()) {
      return "has no fields";
    }
    if (Arrays.stream(type.getDeclaredMethods())
        .anyMatch(method -> List.of("readObject", "writeObject").contains(method.getName()))) {
      return "has a readObject or writeObject method";
    }
    return (type.isRecord() ? Optional.<String>empty() : whyNoPojo(type, fields))
        .orElse("contains itself, or was described as a generic type");
  }

  private static Optional<String> whyNoPojo(Class<?> type, List<Field> fields) {
    if (Arrays.stream(type.getConstructors()).noneMatch(made -> made.getParameterCount() == 0)) {
      return Optional.of("is no record, and has no public constructor without parameters");
    }
    return fields.stream()
        .filter(field -> !Modifier.isPublic(field.getModifiers()) && !hasAccessors(type, field))
        .findFirst()
        .map(field -> "has no getter or no setter for its field '" + field.getName() + "'");
  }

  private static boolean hasAccessors(Class<?> type, Field field) {
    String name = normalized(field.getName());
    return hasMethod(type, 0, List.of(name, "get" + name, "is" + name))
        && hasMethod(type, 1, List.of("set" + name, "set" + name.replaceFirst("^is", "")));
  }

  private static boolean hasMethod(Class<?> type, int parameters, List<String> names) {
    return Arrays.stream(type.getMethods())
        .filter(method -> method.getParameterCount() == parameters)
        .map(Method::getName)
        .anyMatch(name -> names.contains(normalized(name)));
  }

  private static String normalized(String name) {
    return name.toLowerCase(Locale.ROOT).replace("_", "");
  }
}
