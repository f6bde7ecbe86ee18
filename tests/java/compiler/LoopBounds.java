// RUN: -Xbatch -XX:+VerifyGraph
// RUN: -Xbatch -XX:+VerifyGraph -XX:DeoptimizeOneIn=50000

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Loops whose checks were hoisted, or that were unrolled, must stop and throw just where they did before. */
public class LoopBounds extends Checks {
  interface Loop {
    long run(int[] a, int from, int to);
  }

  static final int LENGTH = 41;
  static final int MAX = Integer.MAX_VALUE;
  static final int MIN = Integer.MIN_VALUE;
  // Those that keep every bet come first.
  static final int[][] BOUNDS = {
    {2, 19}, {2, 18}, {2, 17}, {2, 16}, {5, 5}, {5, 6}, {9, 3}, {0, 20}, {0, LENGTH - 1}, {0, LENGTH}, {0, LENGTH + 1},
    {-1, 9}, {MAX - 13, MAX - 3}, {MIN + 3, MIN + 13}
  };
  static int position;

  static final Loop[] LOOPS = {
    (a, from, to) -> {
      for (int i = from; i < to; i++) a[i] += a[i + 1];
      return 0;
    },
    (a, from, to) -> {
      for (int i = to; i >= from; i--) a[i] = a[i - 1] + a[1];
      return 0;
    },
    (a, from, to) -> {
      int i = from;
      for (; i <= to; i += 3) a[2 * i + 1]++;
      return i;
    },
    (a, from, to) -> {
      for (int i = from; i != to; i++) a[to - i] ^= i;
      return 0;
    },
    (a, from, to) -> {
      int i = from;
      do a[i] = i; while (++i < to);
      return i;
    },
    (a, from, to) -> {
      for (int i = from; i < to; i++) {
        if (a[i] == 7 * (to - 2)) return i;
      }
      return -1;
    },
    (a, from, to) -> {
      for (int i = from; i < to; i++) {
        if (++a[i] == 7 * (to - 2) + 1) return i;
      }
      return -1;
    },
    (a, from, to) -> {
      long sum = 0;
      for (long i = from; i < to; i++) sum = sum * 31 + ((i & 1) == 0 ? i : -i);
      return sum;
    },
    (a, from, to) -> {
      long sum = 0;
      for (position = from; position < to; position++) sum += a[position];
      return sum + position;
    },
    (a, from, to) -> {
      Object maybe = (from & 1) == 0 ? a : "text";
      long sum = 0;
      for (int i = from; i < to; i++) sum += maybe instanceof int[] ints ? ints[1] : ((String) maybe).length();
      return sum;
    },
  };

  static List<String> outcomes(Loop loop) {
    List<String> all = new ArrayList<>();
    for (int[] bounds : BOUNDS) {
      int[] a = numbers();
      try {
        all.add(loop.run(a, bounds[0], bounds[1]) + Arrays.toString(a));
      } catch (ArrayIndexOutOfBoundsException e) {
        all.add(e.getMessage() + Arrays.toString(a));
      }
    }
    return all;
  }

  static int[] numbers() {
    int[] a = new int[LENGTH];
    for (int i = 0; i < LENGTH; i++) a[i] = 7 * i;
    return a;
  }

  static long sumOfIndexes(int from, int to) {
    long sum = 0;
    for (int i = from; i < to; i++) sum += i;
    return sum;
  }

  static int sumOrNothing(int[] a, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += a[i];
    return sum;
  }

  static int fewTimes(int divisor) {
    int[] parts = new int[4];
    for (int i = 0; i < parts.length; i++) parts[i] = 60 / (divisor + i);
    int sum = 0;
    int i = 3;
    do sum = sum * 100 + parts[i]; while (--i >= 0);
    return sum;
  }

  public static void main(String[] args) {
    // The null loses every bet, so the loop comes to be peeled.
    int[] numbers = numbers();
    for (int i = 0; i < 60_000; i++) {
      int count = i % 8;
      expectEquals(7 * count * (count - 1) / 2, sumOrNothing(count == 0 ? null : numbers, count));
      expectEquals(15203060, fewTimes(1));
    }
    expectThrows(NullPointerException.class, () -> sumOrNothing(null, 1));
    expectThrows(ArithmeticException.class, () -> fewTimes(-2));
    for (Loop loop : LOOPS) {
      List<String> interpreted = outcomes(loop);
      for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 7000; i++) loop.run(numbers(), 2, 16 + (i & 3));
        expectEquals(interpreted, outcomes(loop));
      }
    }
    for (int i = 0; i < 7000; i++) sumOfIndexes(0, 100);
    for (int count : new int[] {4095, 4096, 4097, 20_001}) {
      expectEquals((long) count * MAX - (long) count * (count + 1) / 2, sumOfIndexes(MAX - count, MAX));
      expectEquals((long) count * MIN + (long) count * (count - 1) / 2, sumOfIndexes(MIN, MIN + count));
    }
  }
}
