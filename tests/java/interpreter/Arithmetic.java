// RUN: -Xint
// RUN: -Xcomp

/** Each operation at its edges. The expected side is a constant expression, which javac works out. */
public class Arithmetic extends Checks {
  // These hide a value from javac.
  static int i(int value) { return value; }
  static long l(long value) { return value; }
  static float f(float value) { return value; }
  static double d(double value) { return value; }

  static void ints() {
    final int min = Integer.MIN_VALUE;
    expectEquals(min + -1, i(min) + i(-1));
    expectEquals(3 - 5, i(3) - i(5));
    expectEquals(100_000 * 100_000, i(100_000) * i(100_000));
    expectEquals(-7 / 2, i(-7) / i(2));
    expectEquals(-7 % 4, i(-7) % i(4));
    expectEquals(min, i(min) / i(-1));
    expectEquals(-9, i(9) / i(-1));
    expectEquals(0, i(min) % i(-1));
    expectEquals(-300, -i(300));
    expectEquals(3 << 33, i(3) << i(33));
    expectEquals(-64 >> 2, i(-64) >> i(2));
    expectEquals(-64 >>> -1, i(-64) >>> i(-1));
    expectEquals(12 & 10, i(12) & i(10));
    expectEquals(12 | 10, i(12) | i(10));
    expectEquals(12 ^ 10, i(12) ^ i(10));
    expectThrows(ArithmeticException.class, "/ by zero", () -> i(i(1) / i(0)));
    expectThrows(ArithmeticException.class, "/ by zero", () -> i(i(1) % i(0)));

    int counter = i(4);
    counter += -128;
    counter += -30_000;
    expectEquals(4 - 128 - 30_000, counter);
  }

  static void longs() {
    final long min = Long.MIN_VALUE;
    final long big = 1L << 40;
    expectEquals(big + 1, l(big) + l(1));
    expectEquals(0 - big, l(0) - l(big));
    expectEquals(big * 12_345_678_901L, l(big) * l(12_345_678_901L));
    expectEquals(-big / 7, l(-big) / l(7));
    expectEquals(-big % 7, l(-big) % l(7));
    expectEquals(0L, l(5) / l(1L << 32));
    expectEquals(2L, l(0x1fffffffeL) / l(0xffffffffL));
    expectEquals(min, l(min) / l(-1));
    expectEquals(0L, l(min) % l(-1));
    expectEquals(-big, -l(big));
    expectEquals(3L << 97, l(3) << i(97));
    expectEquals(min >> 40, l(min) >> i(40));
    expectEquals(min >>> 40, l(min) >>> i(40));
    expectEquals(-1 & big, l(-1) & l(big));
    expectEquals(min | big, l(min) | l(big));
    expectEquals(-1 ^ big, l(-1) ^ l(big));
    expectThrows(ArithmeticException.class, "/ by zero", () -> l(l(1) / l(0)));
    expectThrows(ArithmeticException.class, "/ by zero", () -> l(l(1) % l(0)));
  }

  static void floats() {
    expectEquals(0.1f + 2f, f(0.1f) + f(2f));
    expectEquals(0f - 1f, f(0f) - f(1f));
    expectEquals(1e30f * 1e30f, f(1e30f) * f(1e30f));
    expectEquals(1f / 3f, f(1f) / f(3f));
    expectEquals(-5.5f % 2f, f(-5.5f) % f(2f));
    expectEquals(-0f, -f(0f));
    expectEquals(0.1 + 1d, d(0.1) + d(1d));
    expectEquals(0d - 0.3, d(0d) - d(0.3));
    expectEquals(1e-200 * 1e-120, d(1e-200) * d(1e-120));
    expectEquals(-1d / 0d, d(-1d) / d(0d));
    expectEquals(1e300 % 7, d(1e300) % d(7));
    expectEquals(Double.NaN, d(1) % d(0));
    expectEquals(3d, d(3) % d(Double.POSITIVE_INFINITY));
    expectEquals(-0d, -d(0d));
  }

  static void conversions() {
    expectEquals(-5L, (long) i(-5));
    expectEquals((float) 16_777_217, (float) i(16_777_217));
    expectEquals(-5d, (double) i((int) l(0x7_ffff_fffbL)));
    expectEquals((float) Long.MAX_VALUE, (float) l(Long.MAX_VALUE));
    expectEquals((double) Long.MIN_VALUE, (double) l(Long.MIN_VALUE));
    expectEquals((double) 0.1f, (double) f(0.1f));
    expectEquals((float) 0.1, (float) d(0.1));
    expectEquals(-128, i((byte) i(0x180)));
    expectEquals(0xffff, i((char) i(-1)));
    expectEquals(-32768, i((short) i(0x18000)));

    double[] values = {Double.NaN, 1e30, -1e30, -2.75, 0x1p40};
    int[] ints = {0, Integer.MAX_VALUE, Integer.MIN_VALUE, -2, Integer.MAX_VALUE};
    long[] longs = {0, Long.MAX_VALUE, Long.MIN_VALUE, -2, 1L << 40};
    for (int n = 0; n < values.length; n++) {
      expectEquals(ints[n], (int) values[n]);
      expectEquals(ints[n], (int) (float) values[n]);
      expectEquals(longs[n], (long) values[n]);
      expectEquals(longs[n], (long) (float) values[n]);
    }
  }

  static String held(boolean... results) {
    String[] names = {"<", "<=", "==", "!=", ">=", ">"};
    StringBuilder text = new StringBuilder();
    for (int n = 0; n < names.length; n++) {
      if (results[n]) text.append(' ').append(names[n]);
    }
    return text.toString().trim();
  }

  static String compare(int a) { return held(a < 0, a <= 0, a == 0, a != 0, a >= 0, a > 0); }
  static String compare(int a, int b) { return held(a < b, a <= b, a == b, a != b, a >= b, a > b); }
  static String compare(long a, long b) { return held(a < b, a <= b, a == b, a != b, a >= b, a > b); }
  static String compare(float a, float b) { return held(a < b, a <= b, a == b, a != b, a >= b, a > b); }
  static String compare(double a, double b) { return held(a < b, a <= b, a == b, a != b, a >= b, a > b); }

  static void comparisons() {
    String[] expected = {"< <= !=", "<= == >=", "!= >= >"};
    for (int n = -1; n <= 1; n++) {
      expectEquals(expected[n + 1], compare(n));
      expectEquals(expected[n + 1], compare(n * Integer.MAX_VALUE, -5 * n));
      expectEquals(expected[n + 1], compare((long) n << 32, 0L));
      expectEquals(expected[n + 1], compare((float) n, -0f));
      expectEquals(expected[n + 1], compare((double) n, -0d));
    }
    expectEquals("!=", compare(Float.NaN, 1f));
    expectEquals("!=", compare(1d, Double.NaN));
  }

  public static void main(String[] args) {
    ints();
    longs();
    floats();
    conversions();
    comparisons();
  }
}
