// RUN: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// RUN: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED -Xint -XX:+VerifyHeap
import static java.nio.file.StandardOpenOption.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Field;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import jdk.internal.misc.Unsafe;

public class UnsafeAccess extends Checks {
  static final Unsafe U = Unsafe.getUnsafe();
  static volatile int sink;

  static class Cell {
    static long shared = 11;
    int count = 3;
    byte small;
    Object next;
  }

  static void fields() throws Exception {
    expect(U.shouldBeInitialized(Cell.class));
    Cell cell = (Cell) U.allocateInstance(Cell.class);
    expect(!U.shouldBeInitialized(Cell.class));
    long count = U.objectFieldOffset(Cell.class, "count");
    expectEquals(0, U.compareAndExchangeInt(cell, count, 0, 4));
    expect(!U.compareAndSetInt(cell, count, 0, 5));
    expectEquals(4, cell.count);
    expect(U.compareAndSetByte(cell, U.objectFieldOffset(Cell.class, "small"), (byte) 0, (byte) -1));
    expectEquals((byte) -1, cell.small);

    System.gc();
    long next = U.objectFieldOffset(Cell.class.getDeclaredField("next"));
    expect(U.compareAndSetReference(cell, next, null, new StringBuilder("young")));
    for (int i = 0; i < 5_000; i++) sink = new byte[10_000].length;
    expectEquals("young", U.getReferenceVolatile(cell, next).toString());

    Field shared = Cell.class.getDeclaredField("shared");
    expectEquals(11L, U.getAndAddLong(U.staticFieldBase(shared), U.staticFieldOffset(shared), 1));
    expectEquals(12L, Cell.shared);
    expectThrows(IllegalArgumentException.class, () -> U.objectFieldOffset(shared));
    expectThrows(InternalError.class, () -> U.objectFieldOffset(Cell.class, "absent"));
    expectThrows(InstantiationException.class, () -> U.allocateInstance(int[].class));
    expectThrows(IllegalAccessException.class, () -> U.allocateInstance(Class.class));
  }

  static void rawMemory() {
    long block = U.reallocateMemory(U.allocateMemory(4), 16);
    U.setMemory(block, 16, (byte) 1);
    U.putInt(block + 1, 0x05040302);
    byte[] bytes = new byte[6];
    U.copyMemory(null, block, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, 6);
    expectEquals("[1, 2, 3, 4, 5, 1]", Arrays.toString(bytes));
    U.copySwapMemory(null, block, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, 4, 2);
    expectEquals("[2, 1, 4, 3, 5, 1]", Arrays.toString(bytes));
    U.copySwapMemory(block, block + 8, 8, 8);
    expectEquals(Long.reverseBytes(U.getLong(block)), U.getLong(block + 8));
    U.putByte(block, (byte) 2);
    expect(U.getBoolean(null, block));
    U.freeMemory(block);
  }

  static void shrunkenFile() throws Exception {
    try (FileChannel file = FileChannel.open(Path.of("mapped"), CREATE, READ, WRITE)) {
      MappedByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
      file.truncate(0);
      expectThrows(InternalError.class, () -> sink = buffer.getInt(8192));
      expectThrows(InternalError.class, () -> buffer.put(8192, (byte) 1));
      expectThrows(InternalError.class, () -> buffer.get(0, new byte[4096]));
    }
  }

  /** The memory is unmapped as the arena closes, so a reader that missed the closing would crash. */
  static void closingSharedArenas() throws Exception {
    for (int round = 0; round < 20; round++) {
      Arena arena = Arena.ofShared();
      MemorySegment segment;
      try (FileChannel file = FileChannel.open(Path.of("shared"), CREATE, READ, WRITE)) {
        segment = file.map(FileChannel.MapMode.READ_WRITE, 0, 4096, arena);
      }
      CountDownLatch reading = new CountDownLatch(5_000);
      Throwable[] ending = new Throwable[1];
      Thread reader = Thread.ofPlatform().uncaughtExceptionHandler((t, e) -> ending[0] = e).start(() -> {
        for (int sum = 0; ; reading.countDown()) {
          for (int i = 0; i < 16; i++) sum += segment.get(ValueLayout.JAVA_INT, 4L * i);
          sink = sum;
        }
      });
      reading.await();
      arena.close();
      reader.join();
      expectEquals(IllegalStateException.class, ending[0].getClass());
    }
  }

  public static void main(String[] args) throws Exception {
    fields();
    rawMemory();
    shrunkenFile();
    closingSharedArenas();
  }
}
