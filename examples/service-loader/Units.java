import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.function.DoubleFunction;

/**
 * ServiceLoader finds the providers that the thread's context loader lists in META-INF/services.
 *
 * <pre>./dev run examples/service-loader/Units.java examples/service-loader/plugin</pre>
 */
public class Units {
  public static class Miles implements DoubleFunction<String> {
    @Override
    public String apply(double metres) {
      return Math.round(metres / 1609.344) + " miles";
    }
  }

  public static class Feet implements DoubleFunction<String> {
    @Override
    public String apply(double metres) {
      return Math.round(metres / 0.3048) + " feet";
    }
  }

  public static void main(String[] args) throws Exception {
    if (args.length != 1) {
      System.err.println("Give a folder that holds META-INF/services");
      System.exit(2);
    }
    System.out.println("Without the plug-in: " + marathon());
    URL[] plugin = {Path.of(args[0]).toUri().toURL()};
    Thread.currentThread().setContextClassLoader(new URLClassLoader(plugin, Units.class.getClassLoader()));
    System.out.println("With the plug-in: " + marathon());
  }

  static String marathon() {
    StringBuilder text = new StringBuilder("42195 metres");
    for (DoubleFunction<?> unit : ServiceLoader.load(DoubleFunction.class)) text.append(", ").append(unit.apply(42195));
    return text.toString();
  }
}
