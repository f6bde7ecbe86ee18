// RUN: -Xss256k -Xint
// RUN: -Xss256k -Xbatch
// RUN: -Xss256k -Xbatch -XX:-TieredCompilation
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;

/** Only calls overflow the stack, and none does so halfway through taking or releasing a lock. */
public class AtTheStackLimit extends Checks {
  static final ReentrantLock[] LOCKS = new ReentrantLock[100];
  static final Throwable[] REFUSALS = new Throwable[LOCKS.length];
  static int entered;
  static int caught;
  static int tried;
  static int refused;

  // Compiled before it has ever caught anything, so the deepest frames grow as they deoptimise.
  static void descend(int levels) {
    entered++;
    try {
      if (levels != 0) descend(levels - 1);
    } catch (StackOverflowError e) {
      for (int i = 0; i < 2; i++) caught += i;
      throw e;
    }
  }

  // Tries each lock with one frame's more room than the one before.
  static void lockOnTheWayBack() {
    try {
      lockOnTheWayBack();
    } catch (StackOverflowError e) {
      tried = 0;
    }
    try {
      if (tried < LOCKS.length) LOCKS[tried++].lock();
    } catch (StackOverflowError e) {
      REFUSALS[refused++] = e;
    }
  }

  public static void main(String[] args) {
    for (int i = 0; i < 20_000; i++) descend(3);
    entered = 0;
    expectThrows(StackOverflowError.class, () -> descend(-1));
    expectEquals(entered, caught);

    Arrays.setAll(LOCKS, i -> new ReentrantLock());
    LOCKS[0].lock();
    LOCKS[0].unlock();
    lockOnTheWayBack();
    expect(refused > 0);
    for (Throwable refusal : Arrays.copyOf(REFUSALS, refused)) {
      expect(!Arrays.toString(refusal.getStackTrace()).contains("Sync."));
    }
  }
}
