// RUN: -XX:+VerifyHeap -Xmx24m -XX:+UseSerialGC -Xmn2m
// RUN: -XX:+VerifyHeap -Xmx24m -XX:+UseParNewGC -XX:ParallelGCThreads=2 -Xmn2m
// RUN: -XX:+VerifyHeap -Xmx24m -XX:-UseParallelOldGC -Xmn2m
// RUN: -XX:+VerifyHeap -Xmx24m -XX:+UseParallelGC -XX:ParallelGCThreads=8 -Xmn2m
// RUN: -XX:+VerifyHeap -Xmx24m -XX:+UseConcMarkSweepGC -XX:-UseParNewGC -Xmn2m
// RUN: -XX:+VerifyHeap -Xmx24m -XX:+UseConcMarkSweepGC -XX:ParallelGCThreads=8 -Xmn2m
// RUN: -XX:+VerifyHeap -Xmx24m -XX:+UseConcMarkSweepGC -XX:CMSInitiatingOccupancyFraction=0 -Xmn2m
// RUN: -XX:+VerifyHeap -Xmx24m -XX:+UseG1GC -XX:InitiatingHeapOccupancyPercent=0 -Xmn2m
// RUN: -XX:+VerifyHeap -Xmx24m -XX:+UseG1GC -XX:ParallelGCThreads=1 -Xmn2m
// RUN: -XX:+VerifyHeap -Xmx24m -XX:+UseG1GC -XX:ParallelGCThreads=8

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Threads pass parcels through a shared table by every kind of store. Each parcel has just one holder at any
 * time, so a marker that misses a move frees a live one.
 */
public class PassedParcels extends Checks {
  static final int THREADS = 3;
  static final int SLOTS = 6_000;
  static final int STEPS = 60_000;

  static final class Parcel implements Cloneable {
    final int seed;
    Object[] contents;
    int hash;

    Parcel(int seed) {
      this.seed = seed;
      contents = new Object[seed % 512 == 0 ? 3_000 : 1 + seed % 7];
      contents[contents.length - 1] = new int[] {seed};
      hash = System.identityHashCode(this);
    }

    Parcel repacked(int way) throws CloneNotSupportedException {
      if (way == 0) {
        Parcel copy = (Parcel) clone();
        copy.hash = System.identityHashCode(copy);
        return copy;
      }
      if (way == 1) {
        Object[] longer = new Object[contents.length + 1];
        System.arraycopy(contents, 0, longer, 1, contents.length);
        contents = longer;
      } else if (way == 2) {
        contents[contents.length - 1] = new int[] {seed};
      }
      return this;
    }

    synchronized void check() {
      expect(((int[]) contents[contents.length - 1])[0] == seed);
      expect(System.identityHashCode(this) == hash);
    }
  }

  static void shuffle(AtomicReferenceArray<Parcel> table, SplittableRandom random) throws Exception {
    Parcel held = new Parcel(1);
    for (int step = 0; step < STEPS; step++) {
      held = table.getAndSet(random.nextInt(SLOTS), held);
      held.check();
      int way = random.nextInt(8);
      held = way > 5 ? new Parcel(random.nextInt(1 << 20)) : held.repacked(way);
    }
  }

  public static void main(String[] args) throws Exception {
    AtomicReferenceArray<Parcel> table = new AtomicReferenceArray<>(SLOTS);
    for (int i = 0; i < SLOTS; i++) table.set(i, new Parcel(i));
    List<FutureTask<Object>> tasks = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      SplittableRandom random = new SplittableRandom(i);
      tasks.add(new FutureTask<>(() -> {
        shuffle(table, random);
        return null;
      }));
      new Thread(tasks.getLast()).start();
    }
    for (var task : tasks) task.get();
    for (int i = 0; i < SLOTS; i++) table.get(i).check();
  }
}
