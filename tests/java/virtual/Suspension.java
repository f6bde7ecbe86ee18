// RUN: -XX:+UseSerialGC -XX:+VerifyHeap -Xmn2m
// RUN: -XX:+UseParallelGC -Xint
// RUN: -XX:+UseConcMarkSweepGC -Xmn2m
// RUN: -XX:+UseG1GC -Xbatch -XX:DeoptimizeOneIn=5000
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A virtual thread's frames come back as they were, whatever happened to the heap and the code meanwhile. */
public class Suspension extends Checks {
  static final ScopedValue<Integer> ID = ScopedValue.newInstance();
  static volatile boolean released;

  static <T> void inEach(int threads, T expected, Callable<T> task) throws Exception {
    List<Future<T>> results = new ArrayList<>();
    try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < threads; i++) results.add(executor.submit(task));
    }
    for (Future<T> result : results) expectEquals(expected, result.get());
  }

  static void awaitParked(Thread thread) throws InterruptedException {
    while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
  }

  static long descend(int depth, double real, long wide) {
    int[] object = {depth};
    Thread self = Thread.currentThread();
    long below = depth == 0 ? 0 : descend(depth - 1, real + 1, wide + 1);
    Thread.yield();
    expect(self == Thread.currentThread());
    return below + object[0] + (long) real + (wide >> 40);
  }

  static int overflow(int depth) {
    try {
      return overflow(depth + 1);
    } catch (StackOverflowError e) {
      return depth;
    }
  }

  static class Shape {
    int sides() {
      return 3;
    }
  }

  static class Square extends Shape {
    int sides() {
      return 4;
    }
  }

  static Shape shape = new Shape();

  static int sidesAfter(boolean park) {
    LockSupport.unpark(park ? null : Thread.currentThread());
    LockSupport.park();
    return shape.sides();
  }

  static void codeIsInvalidatedWhileFrozen() throws Exception {
    int[] sides = new int[1];
    Thread thread = Thread.startVirtualThread(() -> {
      for (int i = 0; i < 30_000; i++) sidesAfter(false);
      sides[0] = sidesAfter(true);
    });
    awaitParked(thread);
    shape = (Shape) Class.forName("Suspension$Square").getDeclaredConstructor().newInstance();
    System.gc();
    LockSupport.unpark(thread);
    thread.join();
    expectEquals(4, sides[0]);
  }

  static void framesHoldTheirObjectsAndNoOthers() throws Exception {
    List<WeakReference<Object>> references = new ArrayList<>();
    Thread thread = Thread.startVirtualThread(() -> {
      Object dropped = new Object();
      Object kept = new Object();
      references.addAll(List.of(new WeakReference<>(dropped), new WeakReference<>(kept)));
      Thread.yield();
      dropped.hashCode();
      dropped = null;
      while (!released) LockSupport.park();
      kept.hashCode();
    });
    awaitParked(thread);
    System.gc();
    expect(references.get(0).refersTo(null));
    expect(!references.get(1).refersTo(null));
    released = true;
    LockSupport.unpark(thread);
    thread.join();
  }

  public static class Guest {
    public static void stay(BooleanSupplier mayLeave) {
      while (!mayLeave.getAsBoolean()) LockSupport.park();
    }
  }

  static void aClassIsUnloadedOnlyAfterItsFramesEnd() throws Exception {
    URL[] path = {Suspension.class.getProtectionDomain().getCodeSource().getLocation()};
    Class<?>[] guest = {new URLClassLoader(path, null).loadClass("Suspension$Guest")};
    WeakReference<Object> reference = new WeakReference<>(guest[0]);
    AtomicBoolean mayLeave = new AtomicBoolean();
    Thread thread = Thread.startVirtualThread(new FutureTask<>(() -> {
      Method stay = guest[0].getMethod("stay", BooleanSupplier.class);
      guest[0] = null;
      return stay.invoke(null, (BooleanSupplier) mayLeave::get);
    }));
    awaitParked(thread);
    System.gc();
    expect(!reference.refersTo(null));
    expectEquals("stay", thread.getStackTrace()[3].getMethodName());
    mayLeave.set(true);
    LockSupport.unpark(thread);
    thread.join();
    for (int i = 0; i < 50 && !reference.refersTo(null); i++) System.gc();
    expect(reference.refersTo(null));
  }

  public static void main(String[] args) throws Exception {
    inEach(300, 41L * 40 + 41, () -> descend(40, 0.5, 1L << 40));
    inEach(2, 1001L * 1000 + 1001, () -> descend(1000, 0.5, 1L << 40));
    inEach(2, true, () -> overflow(0) > 1000 && descend(1, 0.5, 0) == 2);
    inEach(50, 12, () -> ScopedValue.where(ID, 10).call(() -> {
      int inner = ScopedValue.where(ID, 2).call(() -> {
        Thread.sleep(1);
        return ID.get();
      });
      Thread.yield();
      return inner + ID.get();
    }));
    codeIsInvalidatedWhileFrozen();
    framesHoldTheirObjectsAndNoOthers();
    aClassIsUnloadedOnlyAfterItsFramesEnd();
  }
}
