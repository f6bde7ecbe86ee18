// RUN: -Xbatch
// RUN: -Xbatch -XX:-TieredCompilation -XX:+VerifyRegisterAllocator
// RUN: -Xbatch -XX:DeoptimizeOneIn=5000
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;

/** Code stops running once an assumption breaks, even where it is waiting for a call to return. */
public class Invalidation extends Checks {
  static final int WARM = 20_000;

  static class Shape {
    int corners() {
      return 0;
    }
  }

  static class Square extends Shape {
    @Override
    int corners() {
      return 4;
    }
  }

  static class Note {
    String text() {
      return "old";
    }
  }

  static class NewNote extends Note {
    @Override
    String text() {
      return "new";
    }
  }

  static class Flag {
    boolean isUp() {
      return false;
    }
  }

  static class RaisedFlag extends Flag {
    @Override
    boolean isUp() {
      return true;
    }
  }

  // By name, so that verifying this class does not load the subclass.
  static Object make(String name) throws Exception {
    return Class.forName("Invalidation$" + name).getDeclaredConstructor().newInstance();
  }

  static Shape shape = new Shape();

  // Several frames of the code are on the stack when the class arrives.
  static long recurse(int depth, String replacement) throws Exception {
    if (depth == 0) {
      if (replacement != null) shape = (Shape) make(replacement);
      return 1L << 33;
    }
    return recurse(depth - 1, replacement) + shape.corners();
  }

  static Note note = new Note();
  static final IllegalStateException FAILURE = new IllegalStateException();

  static void replaceAndThrow(String name) throws Exception {
    if (name != null) note = (Note) make(name);
    throw FAILURE;
  }

  static String readInHandler(String name) throws Exception {
    try {
      replaceAndThrow(name);
      return null;
    } catch (IllegalStateException expected) {
      return note.text();
    }
  }

  static volatile Flag flag = new Flag();
  static volatile long spins;

  static void spin() {
    while (!flag.isUp()) spins++;
  }

  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
  static final MethodHandle INVOKER = SITE.dynamicInvoker();

  static int callTwice(MethodHandle between) throws Throwable {
    int before = (int) INVOKER.invokeExact();
    if (between != null) SITE.setTarget(between);
    return before * 10 + (int) INVOKER.invokeExact();
  }

  public static void main(String[] args) throws Throwable {
    for (int i = 0; i < WARM; i++) {
      recurse(5, null);
      readInHandler(null);
      callTwice(null);
    }
    expectEquals((1L << 33) + 40, recurse(10, "Square"));
    expectEquals("new", readInHandler("NewNote"));
    expectEquals(12, callTwice(MethodHandles.constant(int.class, 2)));

    Thread spinner = new Thread(Invalidation::spin);
    spinner.start();
    while (spins < 1_000_000) Thread.onSpinWait();
    flag = (Flag) make("RaisedFlag");
    spinner.join();
  }
}
