// RUN: --enable-native-access=ALL-UNNAMED -Xint -XX:+VerifyHeap
// RUN: --enable-native-access=ALL-UNNAMED -Xbatch
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.concurrent.FutureTask;

/** Values of every class cross to C and back, in registers, on the stack and through buffers. */
public class Calls extends Checks {
  static final Linker LINKER = Linker.nativeLinker();
  static final Arena ARENA = Arena.global();
  static final MemoryLayout MIXED = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG);
  static final FunctionDescriptor MIXED_TO_MIXED = FunctionDescriptor.of(MIXED, MIXED);
  static final FunctionDescriptor WEIGH = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_FLOAT, JAVA_LONG,
      JAVA_INT, JAVA_SHORT, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_DOUBLE);
  static Thread lastCaller;

  static MethodHandle down(String name, FunctionDescriptor type, Linker.Option... options) {
    return LINKER.downcallHandle(SymbolLookup.loaderLookup().findOrThrow(name), type, options);
  }

  static MemorySegment up(String name, FunctionDescriptor type) throws ReflectiveOperationException {
    return LINKER.upcallStub(MethodHandles.lookup().findStatic(Calls.class, name, type.toMethodType()), type, ARENA);
  }

  static MemorySegment mixed(double real, long whole) {
    return ARENA.allocateFrom(JAVA_LONG, Double.doubleToLongBits(real), whole);
  }

  static double weigh(byte a, float b, long c, int d, short e, long f, long g, int h, double i) {
    return a + 2.0 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
  }

  static MemorySegment step(MemorySegment value) {
    lastCaller = Thread.currentThread();
    Thread.yield();
    System.gc();
    return mixed(value.get(JAVA_DOUBLE, 0) * 2, value.get(JAVA_LONG, 8) + 3);
  }

  static void scalars(MethodHandle weigh) throws Throwable {
    for (int i = 0; i < 20_000; i++) {
      expectEquals(weigh((byte) -1, 0.5f, 1L << 33, -i, (short) -3, 4, 5, -6, 0.25),
          (double) weigh.invokeExact((byte) -1, 0.5f, 1L << 33, -i, (short) -3, 4L, 5L, -6, 0.25));
    }
  }

  static void structs() throws Throwable {
    var swapped = (MemorySegment) down("swap_mixed", MIXED_TO_MIXED).invoke(ARENA, mixed(7, -9));
    expectEquals(-1L, swapped.mismatch(mixed(-9, 7)));
    MemoryLayout large = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, JAVA_LONG));
    var reversed = (MemorySegment) down("reverse_large", FunctionDescriptor.of(large, large))
        .invoke(ARENA, ARENA.allocateFrom(JAVA_LONG, 1, 2, 3, 4, 5));
    expectEquals("[5, 4, 3, 2, 1]", Arrays.toString(reversed.toArray(JAVA_LONG)));
  }

  static void errnoAndHeapSegments() throws Throwable {
    FunctionDescriptor type = FunctionDescriptor.of(JAVA_FLOAT, ADDRESS);
    Linker.Option errno = Linker.Option.captureCallState("errno");
    MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
    expectEquals(1.5f, down("fail_with", type, errno).invoke(state, ARENA.allocateFrom(JAVA_INT, 33)));
    expectEquals(33, state.get(JAVA_INT, 0));

    int[] ints = {0, 21};
    MemorySegment onHeap = MemorySegment.ofArray(ints);
    MethodHandle critical = down("fail_with", type, errno, Linker.Option.critical(true));
    expectEquals(1.5f, critical.invoke(onHeap, onHeap.asSlice(4)));
    expectEquals("[21, 22]", Arrays.toString(ints));
    critical.invoke(state, ARENA.allocateFrom(JAVA_INT, 5));
    expectEquals(5, state.get(JAVA_INT, 0));
  }

  static void upcallsFromOtherThreads() throws Throwable {
    MemorySegment step = up("step", MIXED_TO_MIXED);
    expectEquals(408L, down("call_on_new_thread", FunctionDescriptor.of(JAVA_LONG, ADDRESS)).invoke(step));
    expect(lastCaller.isDaemon() && !lastCaller.isAlive());

    // Its yield finds it pinned.
    var task = new FutureTask<>(() -> {
      try {
        return (MemorySegment) LINKER.downcallHandle(step, MIXED_TO_MIXED).invoke(ARENA, mixed(1, 1));
      } catch (Throwable e) {
        throw new AssertionError(e);
      }
    });
    Thread.startVirtualThread(task);
    expectEquals(-1L, task.get().mismatch(mixed(2, 4)));
    expect(lastCaller.isVirtual());
  }

  public static void main(String[] args) throws Throwable {
    System.loadLibrary("Calls");
    scalars(down("weigh", WEIGH));
    scalars(LINKER.downcallHandle(up("weigh", WEIGH), WEIGH));
    structs();
    errnoAndHeapSegments();
    upcallsFromOtherThreads();
  }
}
