// RUN: -Xbatch
// RUN: -Xbatch -XX:-TieredCompilation -XX:+VerifyRegisterAllocator
// RUN: -Xbatch -XX:DeoptimizeOneIn=5000

/** A running loop moves into compiled code with its locals and its locks. */
public class OnStackReplacement extends Checks {
  static final int COUNT = 300_000;

  static String localsOfEveryType() {
    long total = 1L << 40;
    double halves = 0;
    float unchanged = 1.5f;
    String text = new String("kept");
    for (int i = 0; i < COUNT; i++) {
      total += i;
      halves += 0.5;
      if (i % 100_000 == 0) System.gc();
    }
    return total + " " + halves + " " + unchanged + " " + text;
  }

  static synchronized int withLocks(Object lock) {
    int held = 0;
    synchronized (lock) {
      for (int i = 0; i < COUNT; i++) {
        if (i % 1000 == 0 && Thread.holdsLock(lock)) held++;
      }
    }
    return Thread.holdsLock(lock) ? -1 : held;
  }

  static synchronized void throwsOut(int[] values) {
    for (int i = 0; ; i++) values[i] = i;
  }

  static long nested() {
    long total = 0;
    for (int outer = 0; outer < 600; outer++) {
      for (int inner = 0; inner < outer; inner++) total += inner ^ outer;
    }
    return total;
  }

  public static void main(String[] args) {
    expectEquals("1144511477776 150000.0 1.5 kept", localsOfEveryType());
    expectEquals(300, withLocks(new Object()));
    int[] values = new int[COUNT];
    expectThrows(ArrayIndexOutOfBoundsException.class, () -> throwsOut(values));
    expectEquals(COUNT - 1, values[COUNT - 1]);
    expectEquals(false, Thread.holdsLock(OnStackReplacement.class));
    expectEquals(68284656L, nested());
  }
}
