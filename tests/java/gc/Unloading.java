// RUN: -XX:+VerifyHeap -XX:+UseSerialGC
// RUN: -XX:+VerifyHeap -XX:+UseParallelGC -XX:ParallelGCThreads=2
// RUN: -XX:+VerifyHeap -XX:+UseConcMarkSweepGC -XX:+ExplicitGCInvokesConcurrent
// RUN: -XX:+VerifyHeap -XX:+UseConcMarkSweepGC -XX:-UseCMSCompactAtFullCollection
// RUN: -XX:+VerifyHeap -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent

import java.io.InputStream;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.function.IntSupplier;

/** One instance keeps its class, its loader and its statics. Without it they all go. */
public class Unloading extends Checks {
  public static class Counter implements IntSupplier {
    static final int[] COUNT = {0};

    @Override
    public int getAsInt() {
      return ++COUNT[0];
    }
  }

  static final class OneClassLoader extends ClassLoader {
    IntSupplier newCounter() throws Exception {
      try (InputStream file = Unloading.class.getResourceAsStream("Unloading$Counter.class")) {
        byte[] bytes = file.readAllBytes();
        return (IntSupplier) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
      }
    }
  }

  static IntSupplier counter;

  static Reference<ClassLoader> deploy(ReferenceQueue<ClassLoader> queue) throws Exception {
    OneClassLoader loader = new OneClassLoader();
    counter = loader.newCounter();
    return new PhantomReference<>(loader, queue);
  }

  public static void main(String[] args) throws Exception {
    ReferenceQueue<ClassLoader> queue = new ReferenceQueue<>();
    for (int round = 0; round < 3; round++) {
      Reference<ClassLoader> loader = deploy(queue);
      expectEquals(1, counter.getAsInt());
      System.gc();
      expect(!loader.refersTo(null));
      expectEquals(2, counter.getAsInt());
      counter = null;
      System.gc();
      expect(loader.refersTo(null));
      expectEquals(loader, queue.remove());
    }
  }
}
