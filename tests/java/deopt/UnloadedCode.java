// RUN: -Xbatch
// RUN: -Xbatch -XX:-TieredCompilation
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.function.IntUnaryOperator;

/** Code that has inlined a class, and holds its constants, does not keep it loaded. */
public class UnloadedCode extends Checks {
  public static class Plugin implements IntUnaryOperator {
    static final int[] TABLE = {3, 5};

    @Override
    public int applyAsInt(int value) {
      return TABLE[value & 1];
    }
  }

  static int apply(IntUnaryOperator plugin, int value) {
    return plugin.applyAsInt(value);
  }

  static WeakReference<Class<?>> useCopyOf(byte[] bytes) throws Exception {
    Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
    IntUnaryOperator plugin = (IntUnaryOperator) type.getDeclaredConstructor().newInstance();
    int total = 0;
    for (int i = 0; i < 20_000; i++) total += apply(plugin, i);
    expectEquals(80_000, total);
    return new WeakReference<>(type);
  }

  public static void main(String[] args) throws Exception {
    byte[] bytes;
    try (InputStream in = UnloadedCode.class.getResourceAsStream("UnloadedCode$Plugin.class")) {
      bytes = in.readAllBytes();
    }
    for (int round = 0; round < 5; round++) {
      WeakReference<Class<?>> type = useCopyOf(bytes);
      System.gc();
      expectEquals(null, type.get());
    }
  }
}
