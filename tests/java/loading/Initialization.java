// RUN:
// RUN: -Xcomp

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** JVMS 5.5. */
public class Initialization extends Checks {
  static final List<String> log = new ArrayList<>();

  static int note(String name) {
    log.add(name);
    return log.size();
  }

  static void expectInitializes(Action action, String... names) throws Throwable {
    log.clear();
    action.run();
    expectEquals(List.of(names), log);
  }

  interface Root { int ROOT = note("Root"); default void root() {} }
  interface Plain extends Root { int PLAIN = note("Plain"); }
  interface Rich extends Plain { int RICH = note("Rich"); default void rich() {} }
  static class Parent { static int shared = note("Parent"); }
  static class Child extends Parent implements Rich { static { note("Child"); } }

  static void onlyActiveUses() throws Throwable {
    expectInitializes(() -> expect(!((Object) new Child[1] instanceof Child)));
    expectInitializes(() -> Class.forName(Child.class.getName(), false, Child.class.getClassLoader()).getMethods());
    expectInitializes(() -> Child.shared++, "Parent");
    expectInitializes(Child::new, "Root", "Rich", "Child");
    expectInitializes(() -> expect(Child.PLAIN > 0), "Plain");
  }

  static class Broken { static int value = 1 / (note("Broken") & 0); }
  static class HeirOfBroken extends Broken { static { note("HeirOfBroken"); } }
  static class Fatal { static { if (true) throw new InternalError("as it is"); } }

  static void failureIsFinal() throws Throwable {
    expectInitializes(() -> {
      Throwable first = expectThrows(ExceptionInInitializerError.class, () -> new HeirOfBroken());
      expectEquals(ArithmeticException.class, first.getCause().getClass());
      expectThrows(NoClassDefFoundError.class, "Could not initialize class Initialization$HeirOfBroken",
          () -> new HeirOfBroken());
      Throwable later = expectThrows(NoClassDefFoundError.class, () -> Broken.value++);
      expect(later.getCause().getMessage().contains("ArithmeticException"));
    }, "Broken");
    expectThrows(InternalError.class, "as it is", () -> new Fatal());
  }

  static class Rare { static int value = note("Rare"); }

  static int readIf(boolean wanted) {
    return wanted ? Rare.value : 0;
  }

  static void compilingInitializesNothing() throws Throwable {
    expectInitializes(() -> { for (int i = 0; i < 200_000; i++) readIf(false); });
    expectInitializes(() -> expectEquals(1, readIf(true)), "Rare");
  }

  static final CountDownLatch warmedUp = new CountDownLatch(1);
  static volatile boolean isReading;

  static int readSlow() {
    return Slow.value;
  }

  // Makes readSlow hot before its class is ready, when no other thread may get through it.
  static class Slow {
    static int value;
    static {
      for (int i = 0; i < 20_000; i++) expectEquals(0, readSlow());
      warmedUp.countDown();
      while (!isReading) Thread.yield();
      for (int i = 0; i < 100; i++) Thread.yield();
      value = 42;
    }
  }

  static void otherThreadsWait() throws InterruptedException {
    Thread.ofPlatform().start(() -> new Slow());
    warmedUp.await();
    isReading = true;
    expectEquals(42, readSlow());
  }

  public static void main(String[] args) throws Throwable {
    onlyActiveUses();
    failureIsFinal();
    compilingInitializesNothing();
    otherThreadsWait();
  }
}
