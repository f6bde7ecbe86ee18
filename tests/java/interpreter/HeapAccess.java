// RUN: -Xint
// RUN: -Xint -XX:CollectAtAllocation=500
// RUN: -Xcomp
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;

/** Fields, arrays, allocation and type checks. */
public class HeapAccess extends Checks {
  boolean z; byte b; char c; short s; int i; volatile long j; float f; double d; Object o;
  static boolean sz; static byte sb; static char sc; static short ss; static volatile int si;
  static long sj; static float sf; static double sd; static Object so;

  static class D1 {} static class D2 extends D1 {} static class D3 extends D2 {}
  static class D4 extends D3 {} static class D5 extends D4 {} static class D6 extends D5 {}
  static class D7 extends D6 {} static class D8 extends D7 {} static class D9 extends D8 {}

  static void fields() {
    HeapAccess x = new HeapAccess();
    x.z = sz = true;
    x.b = sb = -2;
    x.c = sc = '\ufffd';
    x.s = ss = -4;
    x.i = si = -5;
    x.j = sj = -6L << 32;
    x.f = sf = 7.5f;
    x.d = sd = 8.5;
    x.o = so = "nine";
    List<Object> expected = List.of(true, -2, 0xfffd, -4, -5, -6L << 32, 7.5f, 8.5, "nine");
    expectEquals(expected, List.of(x.z, +x.b, +x.c, +x.s, x.i, x.j, x.f, x.d, x.o));
    expectEquals(expected, List.of(sz, +sb, +sc, +ss, si, sj, sf, sd, so));

    HeapAccess none = null;
    expectThrows(NullPointerException.class, () -> si = none.s);
    expectThrows(NullPointerException.class, () -> none.j = 1);
    expectThrows(NullPointerException.class, () -> none.o = x);
  }

  static void arrays() {
    boolean[] z = {false, true};
    byte[] b = {0, -2};
    char[] c = {0, '\ufffd'};
    short[] s = {0, -4};
    int[] i = {0, -5};
    long[] j = {0, -6L << 32};
    float[] f = {0, 7.5f};
    double[] d = {0, 8.5};
    Object[] o = new String[] {null, "nine"};
    expectEquals(
        List.of(true, -2, 0xfffd, -4, -5, -6L << 32, 7.5f, 8.5, "nine"),
        List.of(z[1], +b[1], +c[1], +s[1], i[1], j[1], f[1], d[1], o[1]));

    long wide = 1L << 32 | 1;
    expectEquals(-5, i[(int) wide]);
    expectEquals(1, new int[(int) wide].length);

    Class<ArrayIndexOutOfBoundsException> outside = ArrayIndexOutOfBoundsException.class;
    expectThrows(outside, "Index 2 out of bounds for length 2", () -> sj = j[2]);
    expectThrows(outside, "Index -1 out of bounds for length 2", () -> b[-1] = 0);
    expectThrows(outside, () -> o[2] = 1);
    expectThrows(ArrayStoreException.class, "java.lang.Integer", () -> o[0] = 1);
    int[] none = null;
    expectThrows(NullPointerException.class, () -> si = none.length);
    expectThrows(NullPointerException.class, () -> none[Integer.MAX_VALUE] = 0);
  }

  static void allocation() {
    expectThrows(NegativeArraySizeException.class, "-1", () -> so = new byte[-1]);
    expectThrows(NegativeArraySizeException.class, "-2147483648", () -> so = new byte[Integer.MIN_VALUE]);
    expectThrows(NegativeArraySizeException.class, "-3", () -> so = new String[-3]);
    expectThrows(NegativeArraySizeException.class, "-2", () -> so = new long[0][-2]);
    expectEquals("[[null, null, null], [null, null, null]]", Arrays.deepToString(new int[2][3][]));

    // An array that was given too little room would spoil the header of the next.
    for (int length = 0; length < 20; length++) {
      byte[] bytes = new byte[length];
      char[] chars = new char[length];
      int[] ints = new int[length];
      long[] longs = new long[length];
      Object last = new D1();
      Arrays.fill(bytes, (byte) -1);
      Arrays.fill(chars, '\uffff');
      Arrays.fill(ints, -1);
      Arrays.fill(longs, -1);
      expectEquals(
          List.of(char[].class, int[].class, long[].class, D1.class),
          List.of(chars.getClass(), ints.getClass(), longs.getClass(), last.getClass()));
    }
  }

  static void storesIntoOldObjectsSurviveCollections() {
    HeapAccess holder = new HeapAccess();
    Object[] array = new Object[1000];
    System.gc();
    holder.o = new int[] {1};
    so = new int[] {2};
    array[999] = new int[] {3};
    for (int n = 0; n < 2000; n++) si += new byte[1 << 16].length;
    expectEquals("[[1], [2], [3]]", Arrays.deepToString(new Object[] {holder.o, so, array[999]}));
  }

  static void typeChecks() {
    Object deep = new D9();
    Object shallower = new D7();
    Object strings = new String[0][0];
    Object nothing = null;
    expect(deep instanceof D1 && deep instanceof D8 && deep instanceof D9);
    expect(!(shallower instanceof D8) && !(deep instanceof RandomAccess) && !(nothing instanceof D1));
    expect(strings instanceof Object[][] && strings instanceof Serializable[] && strings instanceof Cloneable);
    expect(strings instanceof CharSequence[][] && !(strings instanceof String[]));
    expectEquals(deep, (D8) deep);
    expectEquals(null, (D8) nothing);
    expectThrows(ClassCastException.class, () -> so = (D9) shallower);
    expectThrows(ClassCastException.class, () -> so = (Runnable) deep);
  }

  public static void main(String[] args) {
    fields();
    arrays();
    allocation();
    storesIntoOldObjectsSurviveCollections();
    typeChecks();
  }
}
