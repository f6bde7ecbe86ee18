// RUN: -Xbatch
// RUN: -Xbatch -XX:-TieredCompilation -XX:+VerifyRegisterAllocator
// RUN: -Xbatch -XX:DeoptimizeOneIn=5000
import java.util.ArrayList;
import java.util.List;

/** Collections, stack traces and stack overflow all see through compiled frames. */
public class CompiledFrames extends Checks {
  record Link(int value, Link next) {}

  // The locals are live across allocations, so collections move them under the frame.
  static int survive(int seed) {
    Link first = new Link(seed, null);
    Link second = new Link(seed + 1, first);
    garbage = new byte[2000];
    Link third = new Link(seed + 2, second);
    garbage = new Link[] {third};
    return third.next().next() == first ? first.value() + second.value() + third.value() : -1;
  }

  static Object garbage;

  static StackTraceElement[] leaf(boolean wanted) {
    return wanted ? new Throwable().getStackTrace() : null;
  }

  static StackTraceElement[] middle(boolean wanted) {
    return leaf(wanted);
  }

  static StackTraceElement[] top(boolean wanted) {
    return middle(wanted);
  }

  static int descend(Object lock, int depth) {
    synchronized (lock) {
      return depth == 0 ? 0 : descend(lock, depth - 1) + 1;
    }
  }

  public static void main(String[] args) {
    Object lock = new Object();
    for (int i = 0; i < 100_000; i++) {
      expectEquals(3 * i + 3, survive(i));
      top(i % 100 == 0);
      descend(lock, 3);
    }
    List<String> names = new ArrayList<>();
    for (StackTraceElement element : top(true)) names.add(element.getMethodName());
    expectEquals(List.of("leaf", "middle", "top", "main"), names.subList(0, 4));

    expectThrows(StackOverflowError.class, () -> descend(lock, Integer.MAX_VALUE));
    expectEquals(false, Thread.holdsLock(lock));
    expectEquals(100, descend(lock, 100));
  }
}
