import java.io.InputStream;
import java.util.function.LongUnaryOperator;

/** Defining, verifying, linking and dropping classes. */
public class Redeploy implements Benchmark {
  public static class Service implements LongUnaryOperator {
    @Override
    public long applyAsLong(long value) {
      return Long.toString(value, 7).hashCode();
    }
  }

  private static class Loader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  @Override
  public long round() throws Exception {
    try (InputStream file = Redeploy.class.getResourceAsStream("Redeploy$Service.class")) {
      byte[] bytes = file.readAllBytes();
      long sum = 0;
      for (int i = 0; i < 500; i++) {
        sum += ((LongUnaryOperator) new Loader().define(bytes).getConstructor().newInstance()).applyAsLong(i);
      }
      return sum;
    }
  }
}
