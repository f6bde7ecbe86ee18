// RUN: -Xmx24m
// RUN: -Xmx24m -Xint -Xshare:off
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/** Running out of heap or stack throws the right error, and the program can go on. */
public class Shortages extends Checks {
  static final ReentrantLock LOCK = new ReentrantLock();

  static void fillHeap() {
    List<long[]> kept = new ArrayList<>();
    while (true) kept.add(new long[100]);
  }

  static void lockAtEveryDepth() {
    LOCK.lock();
    LOCK.unlock();
    lockAtEveryDepth();
  }

  static void recurseThroughReflection() throws Throwable {
    try {
      Shortages.class.getDeclaredMethod("recurseThroughReflection").invoke(null);
    } catch (java.lang.reflect.InvocationTargetException wrapper) {
      throw wrapper.getCause();
    }
  }

  public static void main(String[] arguments) {
    for (int round = 0; round < 3; round++) {
      expectThrows(OutOfMemoryError.class, "Java heap space", Shortages::fillHeap);
      expectThrows(StackOverflowError.class, Shortages::recurseThroughReflection);
    }
    OutOfMemoryError tooLarge = expectThrows(OutOfMemoryError.class, () -> System.out.println(new int[100_000_000]));
    expect(tooLarge.getStackTrace()[0].getMethodName().startsWith("lambda$main"));
    expectThrows(OutOfMemoryError.class, "Requested array size exceeds VM limit", () -> System.out.println(new byte[Integer.MAX_VALUE]));

    expectThrows(StackOverflowError.class, Shortages::lockAtEveryDepth);
    expect(LOCK.getHoldCount() <= 1 && LOCK.isLocked() == LOCK.isHeldByCurrentThread());
  }
}
