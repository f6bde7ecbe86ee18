// RUN:
// RUN: -XX:CollectAtAllocation=101
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What exceptions and other threads record of a stack. */
public class Traces extends Checks {
  static class Custom extends RuntimeException {
    @Override
    public Throwable fillInStackTrace() {
      return super.fillInStackTrace();
    }
  }

  public static class Guest implements Supplier<Throwable> {
    @Override
    public Throwable get() {
      return new Throwable();
    }
  }

  static Throwable make(int depth) {
    return depth == 0 ? new Custom() : make(depth - 1);
  }

  static List<String> methods(StackTraceElement[] trace, int count) {
    return Stream.of(trace).limit(count).map(StackTraceElement::getMethodName).toList();
  }

  public static void main(String[] args) throws Throwable {
    omitsMachinery();
    describesFrames();
    keepsItsClasses();
    samplesAnotherThread();
  }

  static void omitsMachinery() throws Throwable {
    MethodType type = MethodType.methodType(Throwable.class, int.class);
    Throwable made = (Throwable) MethodHandles.lookup().findStatic(Traces.class, "make", type).invoke(1);
    expectEquals(List.of("make", "make", "omitsMachinery", "main"), methods(made.getStackTrace(), 4));
    expectEquals(1024, make(1500).getStackTrace().length);

    Supplier<Integer> hiddenThrower = () -> Stream.of((String) null).map(String::length).findAny().get();
    expectThrows(NullPointerException.class, null, hiddenThrower::get);
    expectEquals(null, new NullPointerException().getMessage());
    int[][] rows = new int[1][];
    String message = expectThrows(NullPointerException.class, () -> rows[0][0]++).getMessage();
    expect(message.startsWith("Cannot load from int array because"));
  }

  static void describesFrames() {
    StackTraceElement first = new Throwable().getStackTrace()[0];
    StackTraceElement second = new Throwable().getStackTrace()[0];
    expectEquals(first.getLineNumber() + 1, second.getLineNumber());
    expectEquals("Traces.java", first.getFileName());
    Throwable thrown =
        expectThrows(NullPointerException.class, () -> java.lang.reflect.Array.getLength(null));
    expectEquals(
        "java.base/java.lang.reflect.Array.getLength(Native Method)", thrown.getStackTrace()[0].toString());
  }

  static void keepsItsClasses() throws Exception {
    URL[] path = {Traces.class.getProtectionDomain().getCodeSource().getLocation()};
    ClassLoader loader = new URLClassLoader("guest", path, null);
    Throwable made =
        (Throwable) ((Supplier<?>) loader.loadClass("Traces$Guest").getConstructor().newInstance()).get();
    WeakReference<ClassLoader> weak = new WeakReference<>(loader);
    loader = null;
    System.gc();
    expect(weak.get() != null);
    expectEquals("guest", made.getStackTrace()[0].getClassLoaderName());
  }

  static void samplesAnotherThread() throws Exception {
    CountDownLatch release = new CountDownLatch(1);
    Thread waiter = new Thread(() -> awaitRelease(release));
    waiter.start();
    while (waiter.getState() != Thread.State.WAITING) Thread.yield();
    expect(methods(waiter.getStackTrace(), 99).contains("awaitRelease"));
    expectEquals(List.of("park", "park"), methods(Thread.getAllStackTraces().get(waiter), 2));
    release.countDown();
    waiter.join();
    expectEquals(0, waiter.getStackTrace().length);
  }

  static void awaitRelease(CountDownLatch release) {
    try {
      release.await();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
