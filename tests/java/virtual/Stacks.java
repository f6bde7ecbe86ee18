// RUN: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// RUN: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED -esa -Xint
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** A virtual thread shows its own frames, mounted or not, and its carrier shows the rest. */
public class Stacks extends Checks {
  static final ContinuationScope OUTER = new ContinuationScope("outer");
  static final ContinuationScope INNER = new ContinuationScope("inner");
  static volatile int stage;

  static List<String> names(StackTraceElement[] trace) {
    return Arrays.stream(trace).map(StackTraceElement::getMethodName).toList();
  }

  static void expectOwn(List<String> names, String method) {
    expect(names.contains(method) && !names.contains("runContinuation"));
    expectEquals("run", names.getLast());
  }

  static boolean lookAtSelf() {
    expectOwn(names(new Error().getStackTrace()), "lookAtSelf");
    expectOwn(StackWalker.getInstance().walk(s -> s.map(f -> f.getMethodName()).toList()), "lookAtSelf");
    return true;
  }

  static void spinThenWait() {
    stage = 1;
    while (stage == 1) Thread.onSpinWait();
    while (stage == 2) LockSupport.park();
    synchronized (Stacks.class) {
      stage = 4;
    }
  }

  static void othersSeeIt() throws Exception {
    Thread thread = Thread.startVirtualThread(Stacks::spinThenWait);
    while (stage != 1) Thread.sleep(1);
    expectOwn(names(thread.getStackTrace()), "spinThenWait");
    var platform = Thread.getAllStackTraces().values().stream().flatMap(t -> names(t).stream()).toList();
    expect(platform.contains("runContinuation") && !platform.contains("spinThenWait"));
    stage = 2;
    while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
    expectEquals(List.of("park", "parkVirtualThread", "park", "spinThenWait", "run"), names(thread.getStackTrace()));
    synchronized (Stacks.class) {
      stage = 3;
      LockSupport.unpark(thread);
      while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
      expectEquals(List.of("spinThenWait", "run"), names(thread.getStackTrace()));
    }
    thread.join();
    expectEquals(0, thread.getStackTrace().length);
  }

  static void continuationsNestAndPin() {
    List<Integer> steps = new ArrayList<>();
    Continuation outer = new Continuation(OUTER, () -> {
      new Continuation(INNER, () -> {
        steps.add(1);
        Continuation.yield(OUTER);
        steps.add(3);
      }).run();
      synchronized (steps) {
        expectThrows(IllegalStateException.class, "Pinned: MONITOR", () -> Continuation.yield(OUTER));
      }
      Continuation.pin();
      expect(Continuation.isPinned(OUTER));
      expectThrows(IllegalStateException.class, "Pinned: CRITICAL_SECTION", () -> Continuation.yield(OUTER));
      Continuation.unpin();
      expect(!Continuation.isPinned(OUTER));
      throw new ArithmeticException("through the entry");
    });
    outer.run();
    steps.add(2);
    expect(outer.getStackTrace().length > 2);
    // The frames come back above a lock that was not there before.
    synchronized (OUTER) {
      expectThrows(ArithmeticException.class, "through the entry", outer::run);
      expect(Thread.holdsLock(OUTER));
    }
    expectEquals(List.of(1, 2, 3), steps);
    expect(outer.isDone());
  }

  public static void main(String[] args) throws Exception {
    var task = new FutureTask<>(Stacks::lookAtSelf);
    Thread.startVirtualThread(task);
    expect(task.get());
    othersSeeIt();
    continuationsNestAndPin();
  }
}
