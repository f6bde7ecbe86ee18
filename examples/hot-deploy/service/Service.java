import java.util.function.UnaryOperator;

/** Edit this while the host runs, and save. */
public class Service implements UnaryOperator<String> {
  @Override
  public String apply(String name) {
    return "Hello, " + name;
  }
}
