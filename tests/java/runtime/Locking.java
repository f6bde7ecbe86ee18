// RUN:
// RUN: -Xint -Xmn2m -XX:+VerifyHeap
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Monitors exclude, recurse and hand over, while collections move the locked objects. */
public class Locking extends Checks {
  static int counter;
  static volatile Object garbage;

  static void inThreads(int count, Action action) throws Exception {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      threads.add(Thread.ofPlatform().start(() -> {
        try {
          action.run();
        } catch (Throwable thrown) {
          thrown.printStackTrace();
          Runtime.getRuntime().halt(1);
        }
      }));
    }
    for (Thread thread : threads) thread.join();
  }

  static void awaitState(Thread thread, Thread.State state) {
    while (thread.getState() != state) Thread.yield();
  }

  static void exclusion() throws Exception {
    Object outer = new Object();
    Object inner = new Object();
    inThreads(6, () -> {
      for (int i = 0; i < 20_000; i++) {
        synchronized (outer) {
          synchronized (inner) {
            synchronized (outer) {
              counter++;
              garbage = new byte[64];
            }
          }
          expect(Thread.holdsLock(outer) && !Thread.holdsLock(inner));
        }
      }
    });
    expectEquals(120_000, counter);
  }

  static void noWakeUpIsLost() throws Exception {
    ArrayDeque<Integer> queue = new ArrayDeque<>();
    AtomicLong roles = new AtomicLong();
    AtomicLong sum = new AtomicLong();
    inThreads(6, () -> {
      boolean produces = roles.getAndIncrement() % 2 == 0;
      for (int i = 1; i <= 2_000; i++) {
        synchronized (queue) {
          while (queue.size() == (produces ? 2 : 0)) queue.wait();
          if (produces) queue.add(i);
          else sum.addAndGet(queue.remove());
          queue.notifyAll();
        }
      }
    });
    expectEquals(3L * 2_000 * 2_001 / 2, sum.get());
  }

  static void interruptedWaiterRegainsTheLock() throws Exception {
    Object lock = new Object();
    boolean[] heldAfterwards = new boolean[1];
    Thread waiter = Thread.ofPlatform().start(() -> {
      synchronized (lock) {
        expectThrows(InterruptedException.class, () -> lock.wait(Long.MAX_VALUE));
        heldAfterwards[0] = Thread.holdsLock(lock) && !Thread.interrupted();
      }
    });
    awaitState(waiter, Thread.State.TIMED_WAITING);
    synchronized (lock) {
      waiter.interrupt();
      awaitState(waiter, Thread.State.BLOCKED);
    }
    waiter.join();
    expect(heldAfterwards[0]);
  }

  static synchronized void recurse() {
    recurse();
  }

  public static void main(String[] arguments) throws Exception {
    exclusion();
    noWakeUpIsLost();
    interruptedWaiterRegainsTheLock();
    expectThrows(IllegalMonitorStateException.class, "current thread is not owner", () -> new Object().notify());
    expectThrows(StackOverflowError.class, Locking::recurse);
    expect(!Thread.holdsLock(Locking.class));
  }
}
