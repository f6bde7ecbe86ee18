// RUN: -Xint
// RUN: -Xcomp
import java.util.ArrayList;
import java.util.List;

/** Switches, calls, exceptions and locks. */
public class Control extends Checks {
  static int dense(int key) {
    return switch (key) {
      case -1 -> 1;
      case 0 -> 2;
      case 2 -> 3;
      case 3 -> 4;
      default -> 0;
    };
  }

  static int sparse(int key) {
    return switch (key) {
      case Integer.MIN_VALUE -> 1;
      case -1 -> 2;
      case 3 -> 3;
      case 1000 -> 4;
      case Integer.MAX_VALUE -> 5;
      default -> 0;
    };
  }

  static void switches() {
    StringBuilder dense = new StringBuilder();
    StringBuilder sparse = new StringBuilder();
    for (int key : new int[] {Integer.MIN_VALUE, -2, -1, 0, 1, 2, 3, 4, 1000, Integer.MAX_VALUE}) {
      dense.append(dense(key));
      sparse.append(sparse(key));
    }
    expectEquals("0012034000", dense.toString());
    expectEquals("1020003045", sparse.toString());
  }

  interface Named {
    String name();

    default String greeting() { return prefix() + name(); }

    private String prefix() { return "hello "; }
  }

  interface Titled extends Named {}

  abstract static class Base implements Titled {}

  static class Leaf extends Base {
    @Override
    public String name() { return "leaf"; }

    @Override
    public String toString() { return "a leaf"; }

    List<Object> many(int a, long b, float c, Object d, byte e, double straddling, Object g, long h, char i) {
      System.gc();
      return List.of(a, b, c, d, e, straddling, g, h, i);
    }
  }

  static void calls() {
    Leaf leaf = new Leaf();
    expectEquals("leaf", ((Base) leaf).name());
    expectEquals("leaf", ((Named) leaf).name());
    expectEquals("hello leaf", ((Titled) leaf).greeting());
    expectEquals("hello leaf", leaf.greeting());
    expectEquals("a leaf", ((Named) leaf).toString());
    expectEquals(
        List.of(1, 2L, 3f, "4", (byte) 5, 6d, "7", 8L, '9'),
        leaf.many(1, 2, 3, new String("4"), (byte) 5, 6, new String("7"), 8, '9'));

    Leaf none = null;
    expectThrows(NullPointerException.class, () -> none.name());
    expectThrows(NullPointerException.class, () -> ((Named) none).name());
    expectThrows(NullPointerException.class, () -> none.getClass());
  }

  static int depth;

  static synchronized long recurse(long a, long b) {
    depth++;
    return recurse(a + 1, b) + a;
  }

  static void exceptions() {
    List<String> trail = new ArrayList<>();
    try {
      try {
        throw new IllegalStateException("first");
      } catch (IllegalArgumentException e) {
        trail.add("wrong handler");
      } finally {
        trail.add("finally");
      }
    } catch (RuntimeException e) {
      trail.add(e.getMessage());
    }
    expectEquals(List.of("finally", "first"), trail);
    expectThrows(NullPointerException.class, () -> { throw null; });

    for (int round = 0; round < 3; round++) {
      depth = 0;
      expectThrows(StackOverflowError.class, () -> recurse(0, 0));
      expect(depth > 1000);
      expect(!Thread.holdsLock(Control.class));
    }
  }

  int count;

  synchronized void increment() { count++; }

  synchronized void fail() {
    expect(Thread.holdsLock(this));
    throw new IllegalStateException();
  }

  static void locks() throws InterruptedException {
    Control shared = new Control();
    expectThrows(IllegalStateException.class, shared::fail);
    expect(!Thread.holdsLock(shared));
    expectThrows(NullPointerException.class, () -> { synchronized ((Object) null) { depth++; } });

    Runnable work = () -> {
      for (int n = 0; n < 20_000; n++) {
        synchronized (shared) {
          shared.increment();
          synchronized (new Object()) {
            shared.increment();
          }
          shared.count++;
        }
      }
    };
    List<Thread> threads = List.of(new Thread(work), new Thread(work), new Thread(work));
    threads.forEach(Thread::start);
    for (Thread thread : threads) thread.join();
    expectEquals(180_000, shared.count);
  }

  public static void main(String[] args) throws InterruptedException {
    switches();
    calls();
    exceptions();
    locks();
  }
}
