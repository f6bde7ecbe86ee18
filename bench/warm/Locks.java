import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/** Monitors, locks and atomics, without contention. */
public class Locks implements Benchmark {
  private final ReentrantLock lock = new ReentrantLock();
  private final AtomicLong total = new AtomicLong();
  private long count;

  private synchronized long next() {
    return count++;
  }

  @Override
  public long round() {
    count = 0;
    total.set(0);
    for (int i = 0; i < 1_000_000; i++) {
      lock.lock();
      try {
        total.addAndGet(next());
      } finally {
        lock.unlock();
      }
    }
    return total.get();
  }
}
