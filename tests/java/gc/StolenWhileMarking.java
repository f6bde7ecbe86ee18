// RUN: -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent -Xint
// RUN: -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent -XX:+VerifyHeap -Xbatch
// RUN: -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent -Xbatch -XX:TieredStopAtLevel=1
// RUN: -XX:+UseConcMarkSweepGC -XX:+ExplicitGCInvokesConcurrent -Xbatch

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * While marking is under way, takes objects out of holders that the marker has not reached, by every kind of
 * store. Holders are only weakly reachable when the cycle starts, so the marker hears of them only from the
 * thief's log, after the theft. A stolen object that the marker misses has its weak reference cleared.
 */
public class StolenWhileMarking extends Checks {
  static final int WAYS = 9;
  static final int HOLDERS = 100 * WAYS; // Enough to fill a thread's log.
  static final Object[] NOTHING = new Object[1];
  static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);

  static final class Holder {
    Object field;
    final Object[] array = new Object[1];

    Holder(int way, Object loot) {
      if (way < 2) {
        field = loot;
      } else {
        array[0] = loot;
      }
    }
  }

  record Link(Link next) {}

  static Link ballast; // Makes marking last.

  static Object steal(Holder holder, int way) {
    Object loot = way < 2 ? holder.field : holder.array[0];
    switch (way) {
      case 0 -> holder.field = null;
      case 1 -> holder.field = holder;
      case 2 -> holder.array[0] = null;
      case 3 -> System.arraycopy(NOTHING, 0, holder.array, 0, 1);
      case 4 -> Arrays.fill(holder.array, null);
      case 5 -> ELEMENT.setVolatile(holder.array, 0, (Object) null);
      case 6 -> expect((boolean) ELEMENT.compareAndSet(holder.array, 0, loot, (Object) null));
      case 7 -> expect(loot == (Object) ELEMENT.getAndSet(holder.array, 0, (Object) null));
      default -> {} // Only Reference.get() keeps this one.
    }
    return loot;
  }

  static Object stealFrom(Reference<Holder> reference, int way) {
    Holder holder = reference.get();
    return holder == null ? null : steal(holder, way);
  }

  static void makeOld(List<Reference<Holder>> holders, List<Reference<Object>> watchers) {
    List<Holder> strong = new ArrayList<>();
    for (int i = 0; i < HOLDERS; i++) {
      Object loot = new int[] {i};
      strong.add(new Holder(i % WAYS, loot));
      holders.add(new WeakReference<>(strong.getLast()));
      watchers.add(new WeakReference<>(loot));
    }
    System.gc();
    strong.clear();
  }

  /** False if the cycle was over before the thief was. */
  static boolean robDuringCycle() throws InterruptedException {
    List<Reference<Holder>> holders = new ArrayList<>();
    List<Reference<Object>> watchers = new ArrayList<>();
    makeOld(holders, watchers);
    Thread collector = new Thread(System::gc);
    Reference<Object> untilCycleStarts = new WeakReference<>(new Object());
    collector.start();
    while (!untilCycleStarts.refersTo(null)) Thread.onSpinWait();

    Object[] stolen = new Object[HOLDERS];
    for (int i = 0; i < HOLDERS; i++) stolen[i] = stealFrom(holders.get(i), i % WAYS);
    collector.join();
    for (int i = 0; i < HOLDERS; i++) {
      if (stolen[i] == null) return false;
      if (!watchers.get(i).refersTo(stolen[i])) {
        throw new AssertionError("lost what was stolen in way " + i % WAYS);
      }
      expectEquals(i, ((int[]) stolen[i])[0]);
    }
    return true;
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 60_000; i++) {
      Holder holder = new Holder(i % WAYS, "warm");
      expectEquals("warm", stealFrom(new WeakReference<>(holder), i % WAYS));
      Reference.reachabilityFence(holder);
    }
    for (int i = 0; i < 1_000_000; i++) ballast = new Link(ballast);
    for (int robberies = 0, attempts = 0; robberies < 3; attempts++) {
      expect(attempts < 200);
      if (robDuringCycle()) robberies++;
    }
  }
}
