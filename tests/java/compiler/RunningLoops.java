// RUN: -Xbatch -XX:+VerifyGraph
// RUN: -Xbatch -XX:+VerifyGraph -XX:TieredStopAtLevel=3

/** Each method runs once, so compiled code can only be entered in the middle of a loop. */
public class RunningLoops extends Checks {
  static final int MANY = 300_000;

  static String everyTypeOfLocal(long wide, double real, float single, Object text) {
    int count = 0;
    for (int i = 0; i < MANY; i++) {
      wide += 3;
      real += 0.5;
      count++;
    }
    return wide + " " + real + " " + single + " " + count + text;
  }

  // Entered in the innermost loop, the outer ones have two ways in.
  static long nested() {
    long sum = 0;
    outer:
    for (int i = 0; i < 6; i++) {
      if (i % 3 != 2) {
        for (int j = 0; j < 4; j++) {
          for (int k = 0; k < MANY; k++) {
            if (j == 2 && k == 10 && i == 1) continue outer;
            if (j == 1 && k == 20 && i == 3) break;
            sum++;
          }
        }
      }
      sum += 7;
    }
    return sum;
  }

  synchronized int whileLocked(Object lock) {
    int held = 0;
    for (int round = 0; round < 3; round++) {
      synchronized (lock) {
        for (int i = 0; i < MANY; i++) held += i % 1000 == 0 && Thread.holdsLock(lock) ? 1 : 0;
      }
    }
    return held;
  }

  static synchronized void throwsWhileLocked(int[] array) {
    for (int i = 0; ; i++) array[i] = i;
  }

  static class Table {
    static long total;

    static void add(int value) { total += value; }

    static {
      for (int i = 0; i < MANY; i++) add(2);
    }
  }

  public static void main(String[] args) {
    expectEquals((1L << 40) + 900_000 + " 150000.25 1.5 300000!", everyTypeOfLocal(1L << 40, 0.25, 1.5f, "!"));
    expectEquals(13L * MANY + 30 + 5 * 7, nested());
    Object lock = new Object();
    RunningLoops subject = new RunningLoops();
    expectEquals(900, subject.whileLocked(lock));
    expect(!Thread.holdsLock(lock) && !Thread.holdsLock(subject));
    expectThrows(ArrayIndexOutOfBoundsException.class, () -> throwsWhileLocked(new int[MANY]));
    expect(!Thread.holdsLock(RunningLoops.class));
    expectEquals(2L * MANY, Table.total);
  }
}
