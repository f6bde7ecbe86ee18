// RUN: -Xbatch -XX:+VerifyGraph
// RUN: -Xbatch -XX:+VerifyGraph -XX:DeoptimizeOneIn=5000

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Objects that the compiler removes must be there, whole and only once, whenever the program looks. */
public class RemovedObjects extends Checks {
  static final int WARM = 30_000;
  static Object sink;

  static final class Point {
    int x;
    byte tag;
    Point next;

    Point(int x) {
      this.x = x;
    }

    synchronized int locked(int divisor) {
      try {
        return x / divisor;
      } catch (ArithmeticException e) {
        return Thread.holdsLock(this) ? -1 : -2;
      }
    }
  }

  record Sum(long total, double half) {
    Sum plus(int value) {
      return new Sum(total + value, half + value / 2.0);
    }
  }

  static int changedInBranches(int n) {
    Point p = new Point(n);
    if ((n & 1) == 0) p.x *= 3;
    else p.tag = (byte) n;
    return p.x + p.tag;
  }

  static int escapesRarely(int n) {
    Point p = new Point(n);
    p.next = new Point(n + 1);
    if (n % 64 == 0) {
      sink = p;
      return sink == p ? 0 : -1;
    }
    return p.next.x;
  }

  static int escapesAndGoesOn(int n) {
    Point p = new Point(n);
    if (n % 64 == 0) sink = p;
    p.x++;
    return p.x;
  }

  static long carriedRoundALoop(int n) {
    Sum sum = new Sum(0, 0);
    for (int i = 0; i < n; i++) sum = sum.plus(i);
    return sum.total + (long) (2 * sum.half);
  }

  static int twoNamesForOne(int n) {
    Point a = new Point(1);
    Point b = (n & 1) == 0 ? a : new Point(2);
    b.x += 10;
    return a.x;
  }

  static int swapped(int n) {
    Point a = new Point(1);
    Point b = new Point(100);
    for (int i = 0; i < n; i++) {
      Point other = a;
      a = b;
      b = other;
      a.x++;
    }
    return a.x * 1000 + b.x;
  }

  static boolean sharedAfterATrap(int n) {
    Point shared = new Point(n);
    Object[] pair = {shared, shared};
    if (n < 0) return pair[0] == pair[1] && ((Point) pair[n & 1]).x == n;
    return true;
  }

  static boolean cycleAfterATrap(int n) {
    Point a = new Point(n);
    a.next = new Point(0);
    a.next.next = a;
    return n >= 0 || a.next.next == a;
  }

  static boolean boxAfterATrap(int n, boolean look) {
    Integer box = n;
    return !look || box == Integer.valueOf(n);
  }

  static long boxedSum(int n) {
    Long sum = (long) n;
    for (int i = 0; i < n; i++) sum += i * 100L;
    return sum;
  }

  static int iterated(List<Integer> list, int offset) {
    IntUnaryOperator shift = value -> value + offset;
    int sum = 0;
    for (int value : list) sum += shift.applyAsInt(value);
    return sum;
  }

  public static void main(String[] args) {
    List<Integer> list = new ArrayList<>(List.of(1, 2, 3, 4));
    for (int n = 0; n < WARM; n++) {
      int few = n % 7;
      expectEquals((n & 1) == 0 ? 3 * n : n + (byte) n, changedInBranches(n));
      expectEquals(n % 64 == 0 ? 0 : n + 1, escapesRarely(n));
      if (n % 64 == 0) expectEquals(n + 1, ((Point) sink).next.x);
      expectEquals(n + 1, escapesAndGoesOn(n));
      if (n % 64 == 0) expectEquals(n + 1, ((Point) sink).x);
      expectEquals((long) few * (few - 1), carriedRoundALoop(few));
      expectEquals((n & 1) == 0 ? 11 : 1, twoNamesForOne(n));
      expectEquals(few % 2 == 0 ? (1 + few / 2) * 1000 + 100 + few / 2 : (101 + few / 2) * 1000 + 1 + few / 2, swapped(few));
      expect(sharedAfterATrap(n) && cycleAfterATrap(n) && boxAfterATrap(n, false));
      expectEquals(few + 50L * few * (few - 1), boxedSum(few));
      expectEquals(10 + 4 * n, iterated(list, n));
      expectEquals(n, divideLocked(n, 1));
    }
    expect(sharedAfterATrap(-5) && cycleAfterATrap(-5) && boxAfterATrap(100, true));
    expectEquals(-1, divideLocked(1, 0));
  }

  static int divideLocked(int n, int divisor) {
    return new Point(n).locked(divisor);
  }
}
