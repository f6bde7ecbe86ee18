// RUN: -Xbatch
// RUN: -Xbatch -XX:-TieredCompilation -XX:+VerifyRegisterAllocator
// RUN: -Xbatch -XX:DeoptimizeOneIn=5000

/** When a bet fails, the interpreter goes on with every value of every inlined frame. */
public class Traps extends Checks {
  static final int WARM = 20_000;

  static class Box {
    int value = 7;
  }

  static String inner(boolean rare, long a, double b, float c, Object d, int e) {
    long sum = a + e;
    if (rare) return sum + " " + b * 2 + " " + c + " " + d;
    return null;
  }

  // The outer frame has a long and a double on its operand stack while it calls.
  static double outer(boolean rare, int i, String[] out) {
    float half = i / 2f;
    return (1L << 40) + i + (0.25 + length(out[0] = inner(rare, -5_000_000_000L, i, half, "text", -i)));
  }

  static int length(String text) {
    return text == null ? 0 : text.length();
  }

  static int manyLive(Box box, int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
    int k = a * b, l = c * d, m = e * f, n = g * h, o = i * j, p = a - j, q = b - i, r = c - h;
    try {
      return box.value + k + l + m + n + o + p + q + r;
    } catch (NullPointerException expected) {
      return -(a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r);
    }
  }

  static int divide(int[] values, int index, int divisor) {
    int progress = 0;
    try {
      progress = 1;
      int value = values[index];
      progress = 2;
      return value / divisor;
    } catch (ArithmeticException | ArrayIndexOutOfBoundsException expected) {
      return -progress;
    }
  }

  static boolean lockedInside(Object first, Object second, boolean rare) {
    synchronized (first) {
      synchronized (second) {
        if (rare) return Thread.holdsLock(first) && Thread.holdsLock(second);
      }
    }
    return false;
  }

  static Box escaped;

  static int removedObject(int value, boolean rare) {
    Box box = new Box();
    Box[] both = {box, box};
    box.value = value;
    if (rare) {
      both[0].value++;
      escaped = both[1];
    }
    return box.value;
  }

  public static void main(String[] args) {
    String[] out = new String[1];
    Object first = new Object();
    Object second = new Object();
    int[] values = {Integer.MIN_VALUE, 84};
    for (int i = 0; i < WARM; i++) {
      outer(false, i, out);
      manyLive(new Box(), 1, 2, 3, 4, 5, 6, 7, 8, 9, i);
      divide(values, 1, 2);
      lockedInside(first, second, false);
      removedObject(i, false);
    }

    expectEquals((1L << 40) + 3 + 24.25, outer(true, 3, out));
    expectEquals("-5000000003 6.0 1.5 text", out[0]);
    expectEquals(-224, manyLive(null, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
    expectEquals(Integer.MIN_VALUE, divide(values, 0, -1));
    expectEquals(-2, divide(values, 1, 0));
    expectEquals(-1, divide(values, 2, 1));
    expectEquals(true, lockedInside(first, second, true));
    expectEquals(false, Thread.holdsLock(first) || Thread.holdsLock(second));
    expectEquals(42, removedObject(41, true));
    expectEquals(42, escaped.value);
  }
}
