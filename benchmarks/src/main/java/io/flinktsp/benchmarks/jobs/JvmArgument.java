package io.flinktsp.benchmarks.jobs;

import java.util.List;
import java.util.Stack;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/** Takes the word after {@code --jvm-arg} as it is. Picocli would read {@code -Dx=y} as our -D. */
public final class JvmArgument implements IParameterConsumer {
  @Override
  @SuppressWarnings("JdkObsolete") // Picocli's signature.
  public void consumeParameters(Stack<String> words, ArgSpec option, CommandSpec command) {
    if (words.isEmpty()) {
      throw new MissingParameterException(command.commandLine(), option, "--jvm-arg needs a value");
    }
    option.<List<String>>getValue().add(words.pop());
  }
}
