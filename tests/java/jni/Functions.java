// RUN:
// RUN: -Xmx32m -XX:+VerifyHeap
// STDERR: Exception in thread "main" java.lang.IllegalStateException: described
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Calls, fields, strings, arrays, classes and exceptions, as a native library sees them. */
public class Functions extends Checks {
  static class Base {
    static int inherited = 5;

    String who() { return "base"; }
  }

  static class Derived extends Base {
    boolean z; byte b; char c; short s; int i; long j; float f; double d; volatile Object l;

    Derived(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
      this.z = z; this.b = b; this.c = c; this.s = s; this.i = i; this.j = j; this.f = f; this.d = d; this.l = l;
    }

    @Override String who() { return "derived"; }
    @Override public String toString() { return z + " " + b + " " + c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + l; }
  }

  public static class Defined {}

  static native Object construct(int form);
  static native void bumpFields(Derived object);
  static native String callWho(Base object, boolean virtual);
  static native double sumResults();
  static native double mix(int a, double b, long c, float d, byte e, char f, short g, boolean h, int i, long j,
      double k, double l, double m, double n, double o, double p, float q, Object r);
  static native String viaText(String text);
  static native String viaUnits(String text, int start, int count);
  static native int textLength(String text);
  static native void negate(int[] values, int mode);
  static native void copyCritical(long[] from, long[] to);
  static native short[] region(short[] values, int start, int count);
  static native void store(Object[] array, int index, Object value);
  static native Object[] filled(int length, Object value);
  static native Class<?> find(String name);
  static native Class<?> define(ClassLoader loader, byte[] bytes);
  static native Object allocate(Class<?> type);
  static native Method roundTrip(Method method);
  static native void lookUp(String name, String descriptor, boolean field);
  static native Throwable catchAndClear(Runnable action);
  static native void throwAndCleanUp(Object lock, String message);
  static native void describe();
  static native int lock(Object lock, boolean enter);
  static native ByteBuffer wrap();
  static native long capacity(Object buffer);
  static native Module moduleOf(Class<?> type);
  static native int registered();
  static native void rebind(boolean register);

  static byte minusOne() { return -1; }
  static char lastChar() { return '\uffff'; }
  static long big() { return 1L << 40; }
  static float half() { return 0.5f; }
  static double quarter() { return 0.25; }

  static void callsAndFields() throws Exception {
    for (int form = 0; form < 3; form++) {
      expectEquals("true -2 x -4 5 1099511627776 1.5 2.25 text", construct(form).toString());
    }
    Derived object = (Derived) construct(0);
    bumpFields(object);
    expectEquals("false -1 y -3 6 1099511627777 2.5 3.25 null", object.toString());
    expectEquals(6, Base.inherited);
    expectEquals("derived", callWho(object, true));
    expectEquals("base", callWho(object, false));
    expectThrows(NullPointerException.class, () -> callWho(null, true));
    expectEquals(-1 + 65535 + (1L << 40) + 0.75, sumResults());
    expectEquals(118.0, mix(1, 2, 3, 4, (byte) -5, (char) 6, (short) -7, true, 9, 10, 11, 12, 13, 14, 15, 16, 13, null));
    Method method = Base.class.getDeclaredMethod("who");
    expectEquals(method, roundTrip(method));
    expectThrows(NoSuchMethodError.class, () -> lookUp("absent", "()V", false));
    expectThrows(NoSuchMethodError.class, () -> lookUp("<init>", "()V", false));
    expectThrows(NoSuchFieldError.class, () -> lookUp("inherited", "I", true));
  }

  static void stringsAndArrays() {
    for (String text : new String[] {"", "plain", "caf\u00e9", "a\0b", "\u20ac\ud83d\ude00", "\ud800"}) {
      expectEquals(text, viaText(text));
      expectEquals(text, viaUnits(text, 0, text.length()));
    }
    expectEquals(2 + 3 + 6, textLength("\0\u20ac\ud83d\ude00"));
    expectEquals("lai", viaUnits("plain", 1, 3));
    expectThrows(StringIndexOutOfBoundsException.class, () -> viaUnits("plain", 3, 3));

    int[] values = {1, 2};
    negate(values, 2);
    expectEquals("[1, 2]", Arrays.toString(values));
    negate(values, 0);
    expectEquals("[-1, -2]", Arrays.toString(values));
    long[] copy = new long[2];
    copyCritical(new long[] {7, 8}, copy);
    expectEquals("[7, 8]", Arrays.toString(copy));
    expectEquals("[2, 3]", Arrays.toString(region(new short[] {1, 2, 3}, 1, 2)));
    expectThrows(ArrayIndexOutOfBoundsException.class, () -> region(new short[3], Integer.MAX_VALUE, 2));
    expectEquals("[x, x]", Arrays.toString((String[]) filled(2, "x")));
    expectThrows(NegativeArraySizeException.class, () -> filled(-1, "x"));
    expectThrows(ArrayStoreException.class, () -> store(new String[1], 0, 1));
    expectThrows(ArrayIndexOutOfBoundsException.class, () -> store(new String[1], 1, "x"));
    expectEquals((byte) 3, wrap().get(2));
    expectEquals(4L, capacity(wrap()));
    expectEquals(-1L, capacity(ByteBuffer.allocate(4)));
  }

  static void classes() throws Exception {
    expectEquals(Base[].class, find("[LFunctions$Base;"));
    expectThrows(NoClassDefFoundError.class, "no/Such", () -> find("no/Such"));
    ClassLoader loader = new ClassLoader(null) {};
    Class<?> defined = define(loader, Files.readAllBytes(Path.of(Functions.class.getResource("Functions$Defined.class").toURI())));
    expectEquals(loader, defined.getClassLoader());
    expectEquals(loader.getUnnamedModule(), moduleOf(defined));
    expectThrows(ClassFormatError.class, () -> define(loader, new byte[3]));
    expectEquals(0, ((Derived) allocate(Derived.class)).i);
    expectThrows(InstantiationException.class, () -> allocate(Runnable.class));
    expectEquals(1, registered());
    rebind(false);
    expectThrows(UnsatisfiedLinkError.class, () -> registered());
    rebind(true);
    expectEquals(2, registered());
  }

  static void exceptionsAndLocks() {
    RuntimeException thrown = new RuntimeException();
    expectEquals(thrown, catchAndClear(() -> { throw thrown; }));
    expectEquals(null, catchAndClear(() -> {}));
    Object lock = new Object();
    expectThrows(IllegalStateException.class, "kept", () -> throwAndCleanUp(lock, "kept"));
    expect(!Thread.holdsLock(lock));
    describe();
    expectEquals(0, lock(lock, true));
    System.gc();
    expect(Thread.holdsLock(lock));
    expectEquals(0, lock(lock, false));
    expectThrows(IllegalMonitorStateException.class, () -> lock(lock, false));
  }

  public static void main(String[] args) throws Exception {
    System.loadLibrary("Functions");
    callsAndFields();
    stringsAndArrays();
    exceptionsAndLocks();
    classes();
  }
}
