import java.util.concurrent.locks.LockSupport;

public class ThreadServices extends Checks {
  static final ScopedValue<String> NAME = ScopedValue.newInstance();

  static void await(Thread thread, Thread.State state) {
    while (thread.getState() != state) Thread.yield();
  }

  /** An interrupt ends the wait with an exception, and is cleared. */
  static void interrupt(Thread.State state, Action wait) throws InterruptedException {
    boolean[] handled = new boolean[1];
    Thread thread = Thread.ofPlatform().start(() -> {
      expectThrows(InterruptedException.class, wait);
      handled[0] = !Thread.currentThread().isInterrupted();
    });
    await(thread, state);
    expect(Thread.getAllStackTraces().containsKey(thread));
    thread.interrupt();
    thread.join();
    expect(handled[0]);
    expect(!Thread.getAllStackTraces().containsKey(thread));
    expectThrows(IllegalThreadStateException.class, thread::start);
  }

  static void parking() throws InterruptedException {
    LockSupport.unpark(Thread.currentThread());
    LockSupport.park();
    for (long past : new long[] {0, 1, -1, Long.MIN_VALUE}) LockSupport.parkUntil(past);

    Thread thread = Thread.ofPlatform().start(() -> {
      while (!Thread.currentThread().isInterrupted()) LockSupport.parkUntil(Long.MAX_VALUE);
    });
    while (thread.getState() == Thread.State.RUNNABLE) Thread.yield();
    expect(thread.isAlive());
    thread.interrupt();
    thread.join();
  }

  public static void main(String[] args) throws Exception {
    Object lock = new Object();
    interrupt(Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
    interrupt(Thread.State.WAITING, () -> {
      synchronized (lock) {
        expect(Thread.holdsLock(lock));
        lock.wait();
      }
    });
    parking();
    expectThrows(IllegalMonitorStateException.class, lock::notify);
    expectThrows(NullPointerException.class, () -> Thread.holdsLock(null));

    Thread.currentThread().setPriority(7);
    expectEquals(7, new Thread().getPriority());
    expect(new Thread().threadId() < new Thread().threadId());

    String[] seen = new String[1];
    Thread.startVirtualThread(() -> ScopedValue.where(NAME, "outer").run(() -> {
      String inner = ScopedValue.where(NAME, "inner").call(NAME::get);
      System.gc();
      seen[0] = inner + NAME.get() + Thread.getAllStackTraces().containsKey(Thread.currentThread());
    })).join();
    expectEquals("innerouterfalse", seen[0]);
  }
}
