// RUN: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// EXIT: 143
// STDOUT: Full thread dump
// STDOUT: at Signals.main(Signals.java:
// STDOUT: (a java.lang.Class for Signals)
// STDOUT: hook ran
import java.util.concurrent.Semaphore;
import jdk.internal.misc.Signal;

public class Signals extends Checks {
  static void sendToSelf(String name) throws Exception {
    new ProcessBuilder("sh", "-c", "kill -" + name + " " + ProcessHandle.current().pid()).start().waitFor();
  }

  public static synchronized void main(String[] args) throws Exception {
    expectEquals(10, new Signal("USR1").getNumber());
    expectThrows(IllegalArgumentException.class, () -> new Signal("NONE"));
    for (String reserved : new String[] {"SEGV", "QUIT", "KILL"}) {
      expectThrows(IllegalArgumentException.class, () -> Signal.handle(new Signal(reserved), signal -> {}));
    }

    Semaphore delivered = new Semaphore(0);
    Signal.Handler handler = signal -> delivered.release();
    Signal user = new Signal("USR1");
    expectEquals(Signal.Handler.SIG_DFL, Signal.handle(user, handler));
    for (int i = 0; i < 3; i++) Signal.raise(user);
    delivered.acquire(3);

    // The dispatcher has printed the dump by the time that it passes on the later signal.
    sendToSelf("QUIT");
    sendToSelf("USR1");
    delivered.acquire();
    expectEquals(handler, Signal.handle(user, Signal.Handler.SIG_IGN));
    sendToSelf("USR1");

    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
    sendToSelf("TERM");
    Thread.sleep(Long.MAX_VALUE);
  }
}
