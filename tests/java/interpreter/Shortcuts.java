// RUN: -Xint
// RUN: -Xint -XX:CollectAtAllocation=500
// RUN:
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** Library methods that the VM completes without a frame, and the cases that it leaves to the library. */
public class Shortcuts extends Checks {
  static void arrayCopy() {
    long[] longs = {1, 2, 3, 4};
    System.arraycopy(longs, 0, longs, 1, 3);
    expectEquals("[1, 1, 2, 3]", Arrays.toString(longs));

    String[] strings = new String[3];
    Object[] mixed = {"a", 2, "c"};
    expectThrows(ArrayStoreException.class, () -> System.arraycopy(mixed, 0, strings, 0, 3));
    expectEquals("[a, null, null]", Arrays.toString(strings));
    expectThrows(ArrayStoreException.class, () -> System.arraycopy(longs, 0, new double[4], 0, 0));
    expectThrows(ArrayStoreException.class, () -> System.arraycopy("a", 0, "b", 0, 0));
    expectThrows(ArrayIndexOutOfBoundsException.class, () -> System.arraycopy(longs, 5, longs, 0, 0));
    expectThrows(
        ArrayIndexOutOfBoundsException.class, () -> System.arraycopy(longs, 1, longs, 1, Integer.MAX_VALUE));
    NullPointerException e = expectThrows(NullPointerException.class, () -> System.arraycopy(null, 0, longs, 0, 0));
    expectEquals("arraycopy", e.getStackTrace()[0].getMethodName());
  }

  static void objectsAndClasses() {
    Object object = new Object();
    expectEquals(object.hashCode(), System.identityHashCode(object));
    expectEquals(0, System.identityHashCode(null));
    expect(CharSequence.class.isInstance("") && !Object.class.isInstance(null) && !int.class.isInstance(1));
    expect(int.class.isAssignableFrom(int.class) && !Object.class.isAssignableFrom(int.class));
    expect(Object.class.isAssignableFrom(List.class) && !List.class.isAssignableFrom(Object.class));
    expectThrows(NullPointerException.class, () -> Object.class.isAssignableFrom(null));
    expectEquals(3, Array.getLength(new short[3]));
    expectThrows(IllegalArgumentException.class, () -> Array.getLength(object));
  }

  static void numbers() {
    expectEquals(0xbf800000, Float.floatToRawIntBits(-1f));
    expectEquals(2d, Double.longBitsToDouble(1L << 62));
    expectEquals(1.5, Math.sqrt(2.25));
    expectEquals(0x1p-54, Math.fma(0.1, 10, -1));
    expectEquals(7f, Math.fma(2f, 3f, 1f));
  }

  static void memory() {
    for (ByteBuffer buffer : List.of(ByteBuffer.allocate(16), ByteBuffer.allocateDirect(16))) {
      buffer.putLong(3, 0x8182838485868788L);
      expectEquals(0x8182838485868788L, buffer.getLong(3));
      expectEquals(0x82838485, buffer.getInt(4));
      expectEquals(-0x7f, +buffer.get(3));
    }
  }

  static void strings() {
    String latin1 = "na\u00efve ".repeat(9);
    String utf16 = latin1 + "\u20ac";
    expectEquals(latin1, new String(utf16.toCharArray(), 0, latin1.length()));
    expectEquals(utf16, new String(utf16.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8));
    expectEquals(latin1 + "?", new String(utf16.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.ISO_8859_1));
    expectEquals(-1, latin1.compareTo(utf16));
    expectEquals('\u00ef' - 'i', latin1.compareTo("naive"));
    expectEquals(8, latin1.indexOf('\u00ef', 3));
    expectEquals(-1, latin1.indexOf('\u01ef'));
    expectEquals(54, utf16.indexOf('\u20ac'));
    expectEquals(9, latin1.indexOf("ve", 4));
    for (String text : List.of(latin1, utf16)) {
      expectEquals(text.chars().reduce(0, (hash, c) -> 31 * hash + c), text.hashCode());
    }
    expectEquals(54, Arrays.mismatch(utf16.toCharArray(), (latin1 + "$").toCharArray()));
  }

  public static void main(String[] args) {
    arrayCopy();
    objectsAndClasses();
    numbers();
    memory();
    strings();
  }
}
