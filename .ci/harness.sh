# Sourced by the checks that are main classes among the examples' tests.

cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Builds the classes, and runs the named one with the other arguments and any extra_classpath.
run_harness() {
  mvn -B -q -Dquick -DskipTests -pl examples -am package
  cd examples
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \
    --add-opens=java.base/java.util=ALL-UNNAMED \
    -cp "target/test-classes:target/flink-tsp-examples.jar:$(<target/flink.classpath)${extra_classpath:+:$extra_classpath}" \
    "io.flinktsp.examples.faults.$1" "${@:2}"
}
