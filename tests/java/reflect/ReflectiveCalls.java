// RUN:
// RUN: -Djdk.reflect.useNativeAccessorOnly=true
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.function.Supplier;

/** Method.invoke and newInstance, through method handles and through the VM's own route. */
public class ReflectiveCalls extends Checks {
  static class Base implements Supplier<String> {
    final long seed;

    Base(long seed) {
      this.seed = seed;
    }

    @Override
    public String get() {
      return "base";
    }

    private String secret() {
      return "base secret";
    }
  }

  static class Derived extends Base {
    Derived() {
      super(0);
    }

    @Override
    public String get() {
      return "derived";
    }

    String secret() {
      return "derived secret";
    }
  }

  static String many(
      boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o, long last) {
    return "" + z + b + c + s + i + j + f + d + o + last;
  }

  static byte negate(byte value) {
    return (byte) -value;
  }

  static void fail() {
    throw new IllegalStateException("inner");
  }

  static Method method(String name) {
    for (Method method : ReflectiveCalls.class.getDeclaredMethods()) {
      if (method.getName().equals(name))
        return method;
    }
    throw new AssertionError(name);
  }

  public static void main(String[] args) throws Exception {
    expectEquals("true-1c29735.04.0o6",
        method("many").invoke(null, true, (byte) -1, 'c', (byte) 2, 'a', 3, 5L, 4f, "o", (short) 6));
    expectEquals((byte) -5, method("negate").invoke(null, (byte) 5));
    expectEquals(9L, Base.class.getDeclaredConstructor(long.class).newInstance(9).seed);

    expectEquals("derived", Base.class.getMethod("get").invoke(new Derived()));
    expectEquals("derived", Supplier.class.getMethod("get").invoke(new Derived()));
    expectEquals("base secret", Base.class.getDeclaredMethod("secret").invoke(new Derived()));
    Object lookup = MethodHandles.class.getMethod("lookup").invoke(null);
    expectEquals(ReflectiveCalls.class, ((MethodHandles.Lookup) lookup).lookupClass());

    Throwable wrapped = expectThrows(InvocationTargetException.class, () -> method("fail").invoke(null));
    expectEquals("inner", wrapped.getCause().getMessage());
    expectThrows(
        IllegalArgumentException.class, "argument type mismatch", () -> method("negate").invoke(null, 5));
    expectThrows(IllegalArgumentException.class, () -> method("negate").invoke(null));
    expectThrows(IllegalArgumentException.class, () -> method("negate").invoke(null, (Object) null));
    expectThrows(IllegalArgumentException.class, () -> Base.class.getMethod("get").invoke("stranger"));
    expectThrows(NullPointerException.class, () -> Base.class.getMethod("get").invoke(null));
  }
}
