// RUN: -Xmx32m
// RUN: -Xmx32m -XX:+UseSerialGC -XX:+VerifyHeap
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicBoolean;

/** What native code holds stays alive and follows moves; what it lets go dies. */
public class References extends Checks {
  static native int walk(int steps);
  static native Object churnFrames(int frames);
  static native void deleteThenRun(Runnable action);
  static native long hold(Object object, boolean weak);
  static native Object read(long reference);
  static native void release(long reference, boolean weak);
  static native int kinds(Object local);
  static native boolean incrementInPlace(int[] counters);
  static native boolean runOnNativeThread(Runnable action, boolean daemon);
  static native void touch(Object object);

  static volatile Object sink;

  static void localReferences() {
    // Far more than the heap or the handle stack could hold at once.
    expectEquals(3_000_000, walk(3_000_000));
    expectEquals(1000, ((byte[]) churnFrames(200_000)).length);
    deleteThenRun(() -> {
      Object object = new Object();
      WeakReference<Object> weak = new WeakReference<>(object);
      touch(object);
      object = null;
      System.gc();
      expectEquals(null, weak.get());
    });
  }

  static void globalReferences() {
    long strong = hold(new StringBuilder("strong"), false);
    long weakToStrong = hold(read(strong), true);
    long weak = hold(new Object(), true);
    System.gc();
    expectEquals("strong", read(weakToStrong).toString());
    expectEquals(null, read(weak));
    release(strong, false);
    System.gc();
    expectEquals(null, read(weakToStrong));
    release(weak, true);
    release(weakToStrong, true);
    expectEquals(123, kinds(new Object()));
  }

  static void criticalArraysStayPut() throws InterruptedException {
    AtomicBoolean done = new AtomicBoolean();
    Thread allocator = Thread.ofPlatform().start(() -> {
      for (int i = 0; i < 20_000; i++) sink = new byte[10_000];
      done.set(true);
    });
    do {
      int[] counters = new int[5_000];
      expect(incrementInPlace(counters));
      expectEquals(1, counters[0]);
      expectEquals(1, counters[counters.length - 1]);
    } while (!done.get());
    allocator.join();
  }

  static void nativeThreads() {
    for (boolean daemon : new boolean[] {false, true}) {
      Thread[] seen = new Thread[1];
      expect(runOnNativeThread(() -> {
        System.gc();
        seen[0] = Thread.currentThread();
      }, daemon));
      expectEquals("native", seen[0].getName());
      expectEquals(daemon, seen[0].isDaemon());
      expectEquals(Thread.State.TERMINATED, seen[0].getState());
    }
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("References");
    localReferences();
    globalReferences();
    criticalArraysStayPut();
    nativeThreads();
  }
}
