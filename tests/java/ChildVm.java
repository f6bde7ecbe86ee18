import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Another VM of the kind under test, whose stdout and stderr are read as one. */
public final class ChildVm {
  private final List<String> command = new ArrayList<>();
  private final Process process;
  private final BufferedReader reader;
  private final StringBuilder output = new StringBuilder();

  public ChildVm(String... arguments) throws IOException {
    this(Map.of(), arguments);
  }

  public ChildVm(Map<String, String> environment, String... arguments) throws IOException {
    command.add(Path.of(System.getProperty("java.home"), "bin/java").toString());
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    process = builder.start();
    reader = process.inputReader();
  }

  /** The absolute path of a file in the checkout. */
  public static String inCheckout(String path) {
    return Path.of(System.getProperty("bromo.root"), path).toString();
  }

  /** Reads until the output holds the text. */
  public void await(String text) throws IOException {
    while (output.indexOf(text) < 0) {
      if (!readLine()) throw failure("output lacks '" + text + "'");
    }
  }

  /** Ends the child's input, and checks its status and that its output holds each text. */
  public void expectExit(int status, String... texts) throws IOException, InterruptedException {
    process.getOutputStream().close();
    for (String text : texts) await(text);
    while (readLine()) {}
    if (process.waitFor() != status) throw failure("exit status " + process.exitValue() + ", not " + status);
  }

  private boolean readLine() throws IOException {
    String line = reader.readLine();
    if (line != null) output.append(line).append('\n');
    return line != null;
  }

  private AssertionError failure(String fault) {
    return new AssertionError(command + ": " + fault + "\n" + output);
  }
}
