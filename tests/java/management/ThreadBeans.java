import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;

public class ThreadBeans extends Checks {
  static final com.sun.management.ThreadMXBean THREADS = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
  static volatile Object sink;

  static Thread startAndAwait(Thread.State state, Runnable task) {
    Thread thread = Thread.ofPlatform().daemon().start(task);
    while (thread.getState() != state) Thread.yield();
    return thread;
  }

  static void deadlock() {
    Object monitor = new Object();
    ReentrantLock lock = new ReentrantLock();
    Semaphore go = new Semaphore(0);
    Thread first = startAndAwait(Thread.State.WAITING, () -> {
      synchronized (monitor) {
        go.acquireUninterruptibly();
        lock.lock();
      }
    });
    Thread second = startAndAwait(Thread.State.BLOCKED, () -> {
      lock.lock();
      synchronized (monitor) {
        sink = monitor;
      }
    });
    expectEquals(null, THREADS.findDeadlockedThreads());
    go.release();
    while (THREADS.findDeadlockedThreads() == null) Thread.yield();

    long[] ids = {first.threadId(), second.threadId()};
    expectEquals(Arrays.toString(ids), Arrays.toString(Arrays.stream(THREADS.findDeadlockedThreads()).sorted().toArray()));
    expectEquals(null, THREADS.findMonitorDeadlockedThreads());
    ThreadInfo[] infos = THREADS.getThreadInfo(ids, true, true);
    expectEquals(ids[1], infos[0].getLockOwnerId());
    expectEquals(ids[0], infos[1].getLockOwnerId());
    expectEquals(System.identityHashCode(monitor), infos[0].getLockedMonitors()[0].getIdentityHashCode());
    expectEquals("ThreadBeans", infos[0].getLockedMonitors()[0].getLockedStackFrame().getClassName());
    expectEquals(1, infos[1].getLockedSynchronizers().length);
    expect(infos[1].getBlockedCount() > 0);
    expectEquals(1, THREADS.getThreadInfo(ids, true, false, 1)[0].getStackTrace().length);
    expectEquals(0, THREADS.getThreadInfo(ids[0]).getStackTrace().length);
    expectEquals(THREADS.getThreadCount(), THREADS.dumpAllThreads(false, false).length);
  }

  static void figures() throws InterruptedException {
    long total = THREADS.getTotalThreadAllocatedBytes();
    long started = THREADS.getTotalStartedThreadCount();
    Semaphore go = new Semaphore(0);
    Thread worker = startAndAwait(Thread.State.WAITING, () -> {
      for (int i = 0; i < 1000; i++) sink = new byte[10_000];
      go.acquireUninterruptibly();
    });
    long id = worker.threadId();
    expectEquals(10L, THREADS.getThreadAllocatedBytes(id) / 1_000_000);
    expect(THREADS.getThreadCpuTime(id) > 0);
    expect(THREADS.getThreadUserTime(id) >= 0);
    go.release();
    worker.join();
    expect(THREADS.getTotalThreadAllocatedBytes() - total >= 10_000_000);
    expectEquals(started + 1, THREADS.getTotalStartedThreadCount());
    expectEquals(null, THREADS.getThreadInfo(id));
    expectEquals(-1L, THREADS.getThreadCpuTime(id));
    expect(THREADS.getPeakThreadCount() > THREADS.getThreadCount());
    THREADS.resetPeakThreadCount();
    expectEquals(THREADS.getThreadCount(), THREADS.getPeakThreadCount());
  }

  public static void main(String[] args) throws Exception {
    deadlock();
    figures();
  }
}
