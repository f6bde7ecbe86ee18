// RUN:
// RUN: -XX:CollectAtAllocation=101
import java.lang.reflect.Array;
import java.util.List;

/** java.lang.reflect.Array: widening, boxing and every refusal. */
public class ArrayAccess extends Checks {
  public static void main(String[] args) {
    widensAsTheLanguageDoes();
    keepsValues();
    refusesBadArguments();
    makesArrays();
  }

  static void widensAsTheLanguageDoes() {
    List<Class<?>> types = List.of(
        boolean.class, byte.class, short.class, char.class, int.class, long.class, float.class, double.class);
    List<Object> values = List.of(true, (byte) 1, (short) 1, 'a', 1, 1L, 1f, 1d);
    List<String> allowed = List.of(
        "x.......", ".xx.xxxx", "..x.xxxx", "...xxxxx", "....xxxx", ".....xxx", "......xx", ".......x");
    for (int from = 0; from < values.size(); from++) {
      StringBuilder row = new StringBuilder();
      for (Class<?> to : types) {
        try {
          Array.set(Array.newInstance(to, 1), 0, values.get(from));
          row.append('x');
        } catch (IllegalArgumentException e) {
          row.append('.');
        }
      }
      expectEquals(allowed.get(from), row.toString());
    }
  }

  static void keepsValues() {
    expectEquals(-2L, Array.getLong(new byte[] {0, -2}, 1));
    expectEquals(65535, Array.getInt(new char[] {0xffff}, 0));
    expectEquals(0x1p63f, Array.getFloat(new long[] {Long.MAX_VALUE}, 0));
    expectEquals(1.5, Array.getDouble(new float[] {1.5f}, 0));
    expectEquals((short) -3, Array.get(new short[] {1, -3}, 1));
    expectEquals(true, Array.get(new boolean[] {true}, 0));
    double[] doubles = new double[3];
    Array.setByte(doubles, 1, (byte) -7);
    expectEquals(List.of(0.0, -7.0, 0.0), List.of(doubles[0], doubles[1], doubles[2]));
  }

  static void refusesBadArguments() {
    expectThrows(NullPointerException.class, null, () -> Array.getLength(null));
    expectThrows(IllegalArgumentException.class, "Argument is not an array", () -> Array.get("", 0));
    expectThrows(IllegalArgumentException.class, "Argument is not an array of primitive type",
        () -> Array.getInt(new Integer[1], 0));
    expectThrows(
        IllegalArgumentException.class, "argument type mismatch", () -> Array.getInt(new long[1], 0));
    expectThrows(
        IllegalArgumentException.class, "array element type mismatch", () -> Array.set(new String[1], 0, 1));
    expectThrows(IllegalArgumentException.class, null, () -> Array.set(new int[1], 0, null));
    expectThrows(ArrayIndexOutOfBoundsException.class, null, () -> Array.get(new int[1], 1));
    expectThrows(ArrayIndexOutOfBoundsException.class, null, () -> Array.set(new Object[1], -1, ""));
  }

  static void makesArrays() {
    String[][][] cube = (String[][][]) Array.newInstance(String[].class, 2, 3);
    expectEquals(3, cube[1].length);
    expectEquals(null, cube[1][2]);
    expectThrows(NegativeArraySizeException.class, "-4", () -> Array.newInstance(int.class, 0, -4));
    expectThrows(IllegalArgumentException.class, null, () -> Array.newInstance(void.class, 1));
    expectThrows(IllegalArgumentException.class, null, () -> Array.newInstance(int[].class, new int[255]));
    expectThrows(IllegalArgumentException.class, null, () -> Array.newInstance(int.class, new int[0]));
  }
}
