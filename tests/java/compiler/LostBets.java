// RUN: -Xbatch -XX:+VerifyGraph
// RUN: -Xbatch -XX:+VerifyGraph -XX:TieredStopAtLevel=3

import java.util.function.IntSupplier;

/** Each bet of the compiler is won many times, and then lost. */
public class LostBets extends Checks {
  static void warm(java.util.function.IntConsumer step) {
    for (int i = 0; i < 20_000; i++) step.accept(i);
  }

  static class Shape {
    int sides() { return 0; }
  }

  static class Square extends Shape {
    @Override int sides() { return 4; }
  }

  static class Leaf {}

  static class Twig extends Leaf {}

  static class Late {
    static int value = ++initialized;
  }

  static int initialized;

  static int sides(Shape shape) { return shape.sides(); }

  static boolean isLeaf(Object object) { return object instanceof Leaf; }

  static int supply(IntSupplier supplier) { return supplier.getAsInt(); }

  static long rareBranch(int i, long a, double b) {
    long sum = a * 3;
    if (i < 0) sum += (long) b + Late.value;
    return sum;
  }

  static int choose(int key) {
    return switch (key) {
      case 0, 1 -> 10;
      case 2 -> 20;
      case 1000 -> 30;
      default -> -1;
    };
  }

  static int element(int[] array, int index, int divisor) { return array[index] / divisor; }

  static int length(Object text) { return ((String) text).length(); }

  static void put(Object[] array, Object value) { array[0] = value; }

  static int order(double a, double b) { return a < b ? -1 : a >= b ? 1 : 0; }

  public static void main(String[] args) throws Throwable {
    Shape plain = new Shape();
    warm(i -> expectEquals(0, sides(plain)));
    expectEquals(4, sides((Shape) Class.forName("LostBets$Square").getDeclaredConstructor().newInstance()));

    Object[] samples = {new Leaf(), "text", 1, null};
    warm(i -> expectEquals(i % 4 == 0, isLeaf(samples[i % 4])));
    expect(isLeaf(Class.forName("LostBets$Twig").getDeclaredConstructor().newInstance()));

    IntSupplier[] suppliers = {() -> 0, () -> 1, () -> 2, () -> 3};
    for (int kinds = 1; kinds <= suppliers.length; kinds++) {
      int count = kinds;
      warm(i -> expectEquals(i % count, supply(suppliers[i % count])));
    }

    warm(i -> expectEquals(3L * i, rareBranch(i, i, 0.5)));
    expectEquals(0, initialized);
    expectEquals((3L << 40) + 8, rareBranch(-1, 1L << 40, 7.5));

    warm(i -> expectEquals(10, choose(i & 1)));
    expectEquals(30, choose(1000));
    expectEquals(-1, choose(3));

    warm(i -> expectEquals(-1, order(i, i + 1)));
    expectEquals(0, order(Double.NaN, 1));

    int[] array = {6, Integer.MIN_VALUE};
    warm(i -> expectEquals(3, element(array, 0, 2)));
    warm(i -> expectEquals(1, length("a")));
    warm(i -> put(new Object[1], i));
    // Often enough for the throwing paths to be compiled in their turn.
    warm(i -> {
      expectEquals(Integer.MIN_VALUE, element(array, 1, -1));
      expectThrows(ArithmeticException.class, "/ by zero", () -> element(array, 0, 0));
      expectThrows(ArrayIndexOutOfBoundsException.class, "Index -1 out of bounds for length 2", () -> element(array, -1, 1));
      expectThrows(NullPointerException.class, () -> element(null, 0, 1));
      expectThrows(ClassCastException.class, () -> length(i));
      expectThrows(ArrayStoreException.class, "java.lang.Integer", () -> put(new String[1], i));
    });
  }
}
