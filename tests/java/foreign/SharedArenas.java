// RUN: -Xint
// RUN: -Xbatch
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/** Closing a shared arena stops its users, before the memory is unmapped, and waits for nobody else. */
public class SharedArenas extends Checks {
  static final long UNMAPPED_WHEN_FREED = 40 << 20;
  static volatile boolean done;

  static void readForEver(MemorySegment segment) {
    long sum = 0;
    for (int i = 0; sum == 0; i = (i + 1) % 1000) sum += segment.getAtIndex(JAVA_LONG, i);
  }

  static void fillForEver(MemorySegment segment) {
    while (true) segment.asSlice(0, 1 << 20).fill((byte) 1);
  }

  static void closeUnder(Consumer<MemorySegment> use) throws Exception {
    Arena arena = Arena.ofShared();
    MemorySegment segment = arena.allocate(UNMAPPED_WHEN_FREED);
    CountDownLatch begun = new CountDownLatch(1);
    var user = new FutureTask<>(() -> expectThrows(IllegalStateException.class, () -> {
      begun.countDown();
      use.accept(segment);
    }));
    new Thread(user).start();
    begun.await();
    Thread.sleep(30);
    arena.close();
    user.get();
  }

  public static void main(String[] args) throws Exception {
    MemorySegment other = Arena.ofShared().allocate(8 << 20);
    Thread.ofPlatform().start(() -> {
      while (!done) other.fill((byte) 1);
    });
    try {
      for (int i = 0; i < 4; i++) {
        closeUnder(SharedArenas::readForEver);
        closeUnder(SharedArenas::fillForEver);
      }
    } finally {
      done = true;
    }
  }
}
