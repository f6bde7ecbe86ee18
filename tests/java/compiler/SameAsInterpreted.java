// RUN: -Xbatch -XX:+VerifyGraph
// RUN: -Xbatch -XX:+VerifyGraph -XX:TieredStopAtLevel=3

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;

/** Library methods that the compiler replaces must go on giving what they gave the interpreter. */
public class SameAsInterpreted extends Checks {
  static final long[] NUMBERS = {0, 1, -1, 7, -128, 255, 1L << 31, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, 0x123456789abcdefL};
  static final double[] REALS = {0.0, -0.0, 0.5, -2.5, 1e300, Double.NaN, Double.NEGATIVE_INFINITY};
  static final String[] TEXTS = {"", "a", "abcabc", "caf\u00e9", "\u20acuro abc", "abc".repeat(30) + "d", "\u20ac".repeat(40)};
  static final Object[] OBJECTS = {"s", 1, new int[] {1, 2, 3}, new String[] {"a", "b"}, new Object[] {1, "x"}, null, new ArrayList<>()};
  static final Class<?>[] CLASSES = {Object.class, int.class, Number.class, Comparable.class, Object[].class, List.class, int[].class, void.class};
  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
  static final MethodHandle TARGET = SITE.dynamicInvoker();
  static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
  static final VarHandle STRINGS = MethodHandles.arrayElementVarHandle(String[].class);
  static final ByteBuffer[] BUFFERS = {ByteBuffer.allocate(16), ByteBuffer.allocateDirect(16)};
  // Fewer than it takes to compile anything.
  static final int CASES = 121;

  static long a(int i) { return NUMBERS[i % NUMBERS.length]; }
  static long b(int i) { return NUMBERS[i / NUMBERS.length]; }
  static double real(int i) { return REALS[i % REALS.length]; }
  static String text(int i) { return TEXTS[i % TEXTS.length]; }
  static Object object(int i) { return OBJECTS[i % OBJECTS.length]; }
  static Class<?> type(int i) { return CLASSES[i % CLASSES.length]; }

  static Object outcome(IntFunction<Object> function, int i) {
    try {
      return function.apply(i);
    } catch (RuntimeException e) {
      return e.getClass();
    }
  }

  // The cases that throw come last, so that they meet code that does not expect them.
  static void same(IntFunction<Object> function) {
    Object[] expected = new Object[CASES];
    for (int i = 0; i < CASES; i++) expected[i] = outcome(function, i);
    for (int round = 0; round < 130; round++) {
      for (int i = 0; i < CASES; i++) {
        boolean throwing = expected[i] instanceof Class<?> c && Throwable.class.isAssignableFrom(c);
        if (!throwing || round > 120) expect(Objects.deepEquals(expected[i], outcome(function, i)));
      }
    }
  }

  static int target() throws Throwable { return (int) TARGET.invokeExact(); }

  public static void main(String[] args) throws Throwable {
    same(i -> new long[] {a(i) / 7, a(i) % -10, a(i) / 8, (int) a(i) / 3, (int) a(i) % 16, Math.abs(a(i)), Math.min(a(i), b(i)),
        Long.bitCount(a(i)), Long.numberOfLeadingZeros(a(i)), Integer.numberOfTrailingZeros((int) a(i)), Long.reverseBytes(a(i)),
        Short.reverseBytes((short) a(i)), Character.reverseBytes((char) a(i)), Long.compareUnsigned(a(i), b(i)),
        Math.multiplyHigh(a(i), b(i)), Math.unsignedMultiplyHigh(a(i), b(i)), Long.rotateLeft(a(i), (int) b(i))});
    same(i -> Long.remainderUnsigned(a(i), b(i)) + Integer.divideUnsigned((int) a(i), (int) b(i)));
    same(i -> Math.addExact(a(i), b(i)));
    same(i -> Math.subtractExact(a(i), b(i)));
    same(i -> Math.multiplyExact(a(i), b(i)));
    same(i -> Math.multiplyExact((int) a(i), (int) b(i)));
    same(i -> Objects.checkIndex((int) a(i), (int) b(i)));
    same(i -> new double[] {Math.abs(real(i)), Math.sqrt(real(i)), Math.floor(real(i)), Math.ceil(real(i)), Math.rint(real(i)),
        real(i) % real(i / 7), (int) real(i), (long) (float) real(i), Double.doubleToLongBits(real(i)), real(i) <= real(i / 7) ? 1 : 0});

    same(i -> new int[] {text(i).compareTo(text(i / 7)), text(i).indexOf(text(i / 7)), text(i).indexOf('c', i / 7),
        text(i).equals(new String(text(i / 7).toCharArray())) ? 1 : 0, Arrays.hashCode(text(i).toCharArray()),
        Arrays.mismatch(text(i).toCharArray(), text(i / 7).toCharArray()), (text(i) + text(i / 7)).hashCode()});
    same(i -> new String(text(i).getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8));
    same(i -> text(i).getBytes(StandardCharsets.ISO_8859_1));
    same(i -> {
      long[] copy = NUMBERS.clone();
      System.arraycopy(copy, i % 5 - 1, copy, i % 3, i / 9 - 1);
      return copy;
    });
    same(i -> {
      Object[] to = i % 2 == 0 ? new String[2] : new Object[2];
      System.arraycopy(object(i), 0, to, 0, 2);
      return to;
    });

    same(i -> type(i).isInstance(object(i)) + " " + type(i).isAssignableFrom(type(i / 8)) + type(i).getSuperclass());
    same(i -> type(i).cast(object(i)));
    same(i -> object(i).getClass() == object(i / 7).getClass());
    same(i -> System.identityHashCode(object(i)));
    same(i -> Array.getLength(object(i)));
    same(i -> Array.newInstance(type(i), i % 3 - 1));

    same(i -> {
      long[] cell = {a(i)};
      String[] name = {text(i)};
      return List.of(LONGS.compareAndSet(cell, 0, b(i), 5L), (long) LONGS.getAndAdd(cell, 0, 2L), (long) LONGS.getVolatile(cell, 0),
          (String) STRINGS.compareAndExchange(name, 0, text(i / 7), "new"), (String) STRINGS.getAndSet(name, 0, ""));
    });
    same(i -> BUFFERS[i % 2].putLong(i % 10, a(i)).getShort(i % 10 + 3));

    for (int value = 1; value <= 2; value++) {
      SITE.setTarget(MethodHandles.constant(int.class, value).asType(MethodType.methodType(int.class)));
      for (int i = 0; i < 20_000; i++) expectEquals(value, target());
    }
  }
}
