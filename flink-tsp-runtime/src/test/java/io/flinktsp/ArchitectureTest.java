package io.flinktsp;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.CanBeAnnotated.Predicates.annotatedWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

/** The layering of the API and the runtime. */
class ArchitectureTest {
  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.flinktsp");
  private static final String SQL_ENCODINGS = "io.flinktsp.internal.key.SqlEncodings";
  private static final DescribedPredicate<JavaClass> FLINKS_INTERNALS =
      resideInAnyPackage(
              "org.apache.flink.runtime..",
              "org.apache.flink.streaming.runtime..",
              "org.apache.flink.streaming.api.operators..")
          .or(resideInAnyPackage("org.apache.flink..").and(annotatedWith(Internal.class)))
          .and(not(belongToAnyOf(InstantiationUtil.class)));

  /** From the top down. A package may use those in lower layers, and no other in its own. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("flink", "memory"),
          List.of("upgrade"),
          List.of("format"),
          List.of("shard"),
          List.of("exchange", "schedule", "route", "merge"),
          List.of("txn", "log", "time"),
          List.of("order"),
          List.of("window"),
          List.of("definition"),
          List.of("store"),
          List.of("key", "coprocessor"),
          List.of("type", "numa"),
          List.of("api"),
          List.of("value"));

  @Test
  void everyPackageHasALayer() {
    classes()
        .that()
        .resideInAPackage("io.flinktsp.internal..")
        .should()
        .resideInAnyPackage(packagesOf(LAYERS.stream().flatMap(List::stream)))
        .check(LIBRARY);
  }

  @Test
  void noPackageDependsUpwardsOrSideways() {
    List<String> notBelow = new ArrayList<>();
    for (List<String> layer : LAYERS) {
      notBelow.addAll(layer);
      for (String name : layer) {
        noClasses()
            .that()
            .resideInAnyPackage(packagesOf(Stream.of(name)))
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(packagesOf(notBelow.stream().filter(other -> !other.equals(name))))
            .check(LIBRARY);
      }
    }
  }

  @Test
  void routersRunNoTransactions() {
    noClasses()
        .that()
        .resideInAPackage("..internal.route..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..internal.txn..")
        .check(LIBRARY);
  }

  @Test
  void transactionsReachWindowsOnlyThroughGrouping() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "io.flinktsp.window..", "..internal.window..", "..internal.flink.window..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("..internal.window..", "..internal.flink.window..")
                .and(not(resideInAnyPackage("..internal.window.grouping"))))
        .check(LIBRARY);
  }

  @Test
  void noTwoTopLevelClassesShareAName() {
    assertThat(
            LIBRARY.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void noPublicSignatureHasAnInternalType() {
    List<JavaClass> exposed = new ArrayList<>();
    for (JavaClass type :
        LIBRARY.that(resideInAnyPackage("io.flinktsp", "io.flinktsp.api", "io.flinktsp.window"))) {
      if (isVisible(type)) {
        exposed.addAll(type.getAllRawSuperclasses());
        exposed.addAll(type.getAllRawInterfaces());
        type.getMembers().stream()
            .filter(ArchitectureTest::isVisible)
            .forEach(member -> exposed.addAll(member.getAllInvolvedRawTypes()));
      }
    }

    assertThat(exposed.stream().map(JavaClass::getName).distinct())
        .contains("io.flinktsp.api.Table")
        .noneMatch(name -> name.contains("io.flinktsp.internal"));
  }

  @Test
  void theEngineImportsNothingFromFlink() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..internal.txn..",
            "..internal.schedule..",
            "..internal.exchange..",
            "..internal.coprocessor..",
            "..internal.numa..",
            "..internal.window.kpa..",
            "..internal.window.hybrid..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.flink..")
        .check(LIBRARY);
  }

  /**
   * InstantiationUtil is marked internal, but is how all of Flink copies and ships objects. SQL's
   * types have no public way to their columns, so one class of the key package may use SQL's.
   */
  @Test
  void onePackageTouchesFlinksInternals() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.flinktsp.internal.flink..")
        .and()
        .doNotHaveFullyQualifiedName(SQL_ENCODINGS)
        .should()
        .dependOnClassesThat(FLINKS_INTERNALS)
        .check(LIBRARY);
  }

  @Test
  void theKeysOfSqlTouchNoOtherInternalsThanSqls() {
    noClasses()
        .that()
        .haveFullyQualifiedName(SQL_ENCODINGS)
        .should()
        .dependOnClassesThat(
            FLINKS_INTERNALS.and(not(resideInAnyPackage("org.apache.flink.table.."))))
        .check(LIBRARY);
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(LIBRARY);
  }

  @Test
  void theOracleSharesNoCodeWithTheEngine() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.flinktsp", "io.flinktsp.internal..")
        .check(new ClassFileImporter().importPackages("io.flinktsp.oracle"));
  }

  private static String[] packagesOf(Stream<String> names) {
    return names
        .map(
            name ->
                name.equals("api") ? "io.flinktsp.api.." : "io.flinktsp.internal." + name + "..")
        .toArray(String[]::new);
  }

  private static boolean isVisible(HasModifiers element) {
    return element.getModifiers().contains(JavaModifier.PUBLIC)
        || element.getModifiers().contains(JavaModifier.PROTECTED);
  }
}
