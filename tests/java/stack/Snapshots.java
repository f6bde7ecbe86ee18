// RUN: --add-opens=java.base/jdk.internal.vm=ALL-UNNAMED
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;

/** The snapshot behind thread dumps: who holds which monitor in which frame, and what a thread waits for. */
public class Snapshots extends Checks {
  static final Object OUTER = "outer";
  static final Object INNER = "inner";

  static void outer() {
    synchronized (OUTER) {
      inner();
    }
  }

  static void inner() {
    synchronized (INNER) {
      Thread.yield();
    }
  }

  static Object call(Object snapshot, String name, Object... arguments) throws Exception {
    for (Method method : Class.forName("jdk.internal.vm.ThreadSnapshot").getDeclaredMethods()) {
      if (!method.getName().equals(name))
        continue;
      method.setAccessible(true);
      return method.invoke(snapshot, arguments);
    }
    throw new NoSuchMethodException(name);
  }

  public static void main(String[] args) throws Exception {
    Thread blocked = new Thread(Snapshots::outer, "blocked");
    Object snapshot;
    synchronized (INNER) {
      blocked.start();
      while (blocked.getState() != Thread.State.BLOCKED) Thread.yield();
      snapshot = call(null, "of", blocked);
    }
    blocked.join();

    expectEquals("blocked", call(snapshot, "threadName"));
    expectEquals(INNER, call(snapshot, "blockedOn"));
    expectEquals("outer", ((StackTraceElement[]) call(snapshot, "stackTrace"))[1].getMethodName());
    expectEquals(List.of(), ((Stream<?>) call(snapshot, "ownedMonitorsAt", 0)).toList());
    expectEquals(List.of(OUTER), ((Stream<?>) call(snapshot, "ownedMonitorsAt", 1)).toList());
    expectEquals(null, call(null, "of", blocked));
  }
}
