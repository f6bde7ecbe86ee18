// RUN: -Djdk.virtualThreadScheduler.maxPoolSize=1
// RUN: -Djdk.virtualThreadScheduler.parallelism=4 -Xmn2m -XX:+UseSerialGC -XX:+VerifyHeap
// RUN: -Djdk.virtualThreadScheduler.parallelism=3 -Xint -XX:+UseG1GC
// RUN: -Djdk.virtualThreadScheduler.parallelism=2 -Xbatch -XX:DeoptimizeOneIn=5000
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Virtual threads leave their carrier to wait for a monitor, and take those they hold with them. */
public class Monitors extends Checks {
  static final Object LOCK = new Object();
  static final List<Throwable> failures = new CopyOnWriteArrayList<>();
  static final List<Thread> started = new ArrayList<>();
  static int count;

  static Thread start(Thread.Builder builder, Action action) {
    started.add(builder.start(() -> {
      try {
        action.run();
      } catch (Throwable e) {
        failures.add(e);
      }
    }));
    return started.getLast();
  }

  static Thread virtual(Action action) {
    return start(Thread.ofVirtual(), action);
  }

  static void joinAll(int expectedCount) throws InterruptedException {
    for (Thread thread : started) thread.join();
    started.clear();
    expectEquals(List.of(), failures);
    expectEquals(expectedCount, count);
    count = 0;
  }

  static void await(Thread thread, Thread.State state) throws InterruptedException {
    while (thread.getState() != state) Thread.sleep(1);
  }

  static synchronized void increment(Object argument, long wide) {
    int before = count;
    synchronized (argument) {
      synchronized (Monitors.class) {
        if (before % 16 == 0) Thread.yield();
      }
    }
    count = before + (int) (wide >> 40);
  }

  static void platformAndVirtualThreadsExcludeEachOther() throws Exception {
    for (int i = 0; i < 22; i++) {
      start(i < 2 ? Thread.ofPlatform() : Thread.ofVirtual(), () -> {
        for (int j = 0; j < (Thread.currentThread().isVirtual() ? 2000 : 100); j++) increment(new Object(), 1L << 40);
        expect(!Thread.holdsLock(Monitors.class));
      });
    }
    joinAll(40_200);
  }

  static void turnsPassByNotification() throws Exception {
    for (int i = 0; i < 8; i++) {
      int turn = i;
      start(i == 3 ? Thread.ofPlatform() : Thread.ofVirtual(), () -> {
        for (int round = 0; round < 100; round++) {
          synchronized (LOCK) {
            while (count % 8 != turn) LOCK.wait(turn % 3);
            count++;
            LOCK.notifyAll();
          }
        }
      });
    }
    joinAll(800);
  }

  static void waitsEndByTimeoutAndInterrupt() throws Exception {
    Thread thread = virtual(() -> {
      synchronized (LOCK) {
        LOCK.wait(1);
        expectThrows(InterruptedException.class, LOCK::wait);
        expect(Thread.holdsLock(LOCK) && !Thread.currentThread().isInterrupted());
        count++;
      }
    });
    await(thread, Thread.State.WAITING);
    synchronized (LOCK) {
      thread.interrupt();
      await(thread, Thread.State.BLOCKED);
      System.gc();
    }
    joinAll(1);
  }

  static class Pinned {
    static {
      synchronized (LOCK) {
        count++;
      }
    }
  }

  // The first in line may find no carrier free.
  static void aPinnedContenderIsNotStuckBehindAnUnmountedOne() throws Exception {
    synchronized (LOCK) {
      await(virtual(() -> {
        synchronized (LOCK) {
          count++;
        }
      }), Thread.State.BLOCKED);
      await(virtual(Pinned::new), Thread.State.BLOCKED);
    }
    joinAll(2);
  }

  public static void main(String[] args) throws Exception {
    platformAndVirtualThreadsExcludeEachOther();
    turnsPassByNotification();
    waitsEndByTimeoutAndInterrupt();
    aPinnedContenderIsNotStuckBehindAnUnmountedOne();
  }
}
