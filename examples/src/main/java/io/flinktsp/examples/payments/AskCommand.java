package io.flinktsp.examples.payments;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.payments.Schema.AccountId;
import io.flinktsp.kafka.Brokers;
import io.flinktsp.kafka.TransactionClient;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A client of {@link ServeCommand}. It exits with 1 unless its request has committed. */
@Command(
    name = "ask",
    description = "Sends one request to 'payments serve', and prints the answer.")
final class AskCommand {
  private static final String BANK = "bank";
  private static final long DAILY_LIMIT_CENTS = 100_000;
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** The log gives each request its time. */
  private static final long NO_TIME = 0;

  @Spec CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      required = true,
      description = "Brokers, with commas between them.")
  String servers = "";

  @Option(
      names = "--id",
      paramLabel = "TEXT",
      description = "Makes this a retry of the request with that id. Default: a new one.")
  String id = UUID.randomUUID().toString();

  @Command(name = "sign-up", description = "Opens an account.")
  int signUp(
      @Parameters(paramLabel = "ACCOUNT") long account,
      @Parameters(paramLabel = "EMAIL") String email)
      throws InterruptedException {
    return ask(
        Endpoint.SIGN_UP,
        new Request.SignUp(NO_TIME, new AccountId(BANK, account), email, DAILY_LIMIT_CENTS));
  }

  @Command(description = "Brings money in.")
  int deposit(
      @Parameters(paramLabel = "ACCOUNT") long account,
      @Parameters(paramLabel = "CENTS") long cents)
      throws InterruptedException {
    return ask(
        Endpoint.DEPOSIT, new Request.Deposit(NO_TIME, id, new AccountId(BANK, account), cents));
  }

  @Command(description = "Pays the owner of an email.")
  int pay(
      @Parameters(paramLabel = "ACCOUNT") long account,
      @Parameters(paramLabel = "EMAIL") String email,
      @Parameters(paramLabel = "CENTS") long cents)
      throws InterruptedException {
    return ask(
        Endpoint.PAY,
        new Request.Pay(NO_TIME, id, new AccountId(BANK, account), BANK, email, cents));
  }

  private <IN, R> int ask(Endpoint<IN, R> endpoint, IN request) throws InterruptedException {
    try (TransactionClient<IN, R> client = endpoint.connect(Brokers.at(servers))) {
      Outcome<IN, R> answer = client.submit(request, TIMEOUT).get().first();
      String detail =
          !answer.isCommitted()
              ? ": " + answer.reason()
              : answer.result() == null ? "" : ": the balance is " + answer.result() + " cents";
      spec.commandLine().getOut().printf("%s%s%n", answer.status(), detail).flush();
      return answer.isCommitted() ? ExitCode.OK : ExitCode.SOFTWARE;
    } catch (ExecutionException e) {
      throw new IllegalArgumentException(
          "No answer came (%s). The request may yet run, so ask again with --id %s"
              .formatted(e.getCause(), id),
          e);
    }
  }
}
