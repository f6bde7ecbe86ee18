// RUN: -Xbatch -XX:+VerifyGraph
// RUN: -Xbatch -XX:+VerifyGraph -XX:TieredStopAtLevel=3

/** Exceptions cross inlined scopes, handlers and locks, first unexpectedly and then as a habit. */
public class HandlersAndLocks extends Checks {
  static final Object LOCK = new Object();
  static final RuntimeException STATE = new IllegalStateException();
  static final Error ERROR = new InternalError();
  int finished;

  static void fail(int how) {
    if (how == 1) throw STATE;
    if (how == 2) throw ERROR;
    if (how == 3) throw new UnsupportedOperationException();
  }

  synchronized int locked(int how) {
    try {
      synchronized (LOCK) {
        fail(how);
        return Thread.holdsLock(LOCK) && Thread.holdsLock(this) ? 1 : -1;
      }
    } finally {
      finished++;
    }
  }

  long attempt(int how, long start) {
    long progress = start;
    try {
      progress += 10;
      progress += locked(how);
      progress += 100;
    } catch (IllegalStateException e) {
      progress += 1000;
    } catch (java.io.UncheckedIOException | InternalError e) {
      progress += 2000;
    }
    return progress;
  }

  static int retry(int failures) {
    for (int tries = 1; ; tries++) {
      try {
        fail(tries <= failures ? 1 : 0);
        return tries;
      } catch (IllegalStateException e) {
        continue;
      }
    }
  }

  static int rarelyNegative(int value) { return value < 0 ? -value : value + 1; }

  // The lock is removed, and belongs to another scope than the one that traps.
  static int lockedAroundATrap(int value) {
    synchronized (new Object()) {
      return rarelyNegative(value);
    }
  }

  public static void main(String[] args) {
    for (int i = 0; i < 20_000; i++) expectEquals(i + 1, lockedAroundATrap(i));
    expectEquals(5, lockedAroundATrap(-5));

    HandlersAndLocks subject = new HandlersAndLocks();
    long[] gains = {111, 1010, 2010};
    int calls = 0;
    for (int kinds = 1; kinds <= 4; kinds++) {
      for (int i = 0; i < 20_000; i++, calls++) {
        int how = i % kinds;
        if (how == 3) {
          expectThrows(UnsupportedOperationException.class, () -> subject.attempt(3, 0));
        } else {
          expectEquals(i + gains[how], subject.attempt(how, i));
        }
        expect(!Thread.holdsLock(LOCK) && !Thread.holdsLock(subject));
        expectEquals(how + 1, retry(how));
      }
    }
    expectEquals(calls, subject.finished);
  }
}
