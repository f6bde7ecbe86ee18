import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** An -agentpath library sees the VM's life, and asks about its classes and threads. */
public class NativeAgent extends Checks {
  // The agent's library supplies these, though no class loads it.
  static native String events();
  static native String describe(Class<?> type);
  static native String stack(Thread thread, int start, int limit);
  static native Object[] monitors(Thread thread);
  static native boolean meetAgentThread(Thread thread);
  static native String waitOnRawMonitor();
  static native String refusals();
  static native void stop(Thread thread, Throwable exception);

  /** As an agent leaves a native method that it has wrapped. The library knows only the plain name. */
  static int answer() { return wrapped_answer() + 1; }
  static native int wrapped_answer();

  static class Sample<T> implements Cloneable {
    private long count;
    List<T> items;

    static int twice(int value) { return 2 * value; }
  }

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      launch();
      return;
    }
    expectEquals("some options", System.getProperty("agent.options"));
    expectEquals(4, Sample.twice(2));
    Thread worker = Thread.ofPlatform().name("worker").start(() -> {});
    worker.join();
    expectEquals("start init +main bytes load prepare +worker -worker ", events());

    expectEquals("LNativeAgent$Sample; <T:Ljava/lang/Object;>Ljava/lang/Object;Ljava/lang/Cloneable; 7 "
                     + "NativeAgent.java count:J items:Ljava/util/List; <init>()V@21 twice(I)I@25 ",
                 describe(Sample.class));
    expectEquals("[I - 16 - ", describe(int[].class));
    expectEquals("stack main ", stack(null, 0, 5));
    expectEquals("main ", stack(null, -1, 5));
    inspectsAndStopsAnotherThread();

    expect(meetAgentThread(new Thread("agent")));
    Thread.currentThread().interrupt();
    expectEquals("JVMTI_ERROR_INTERRUPT", waitOnRawMonitor());
    expectEquals("JVMTI_ERROR_NONE", waitOnRawMonitor());
    expectEquals(43, answer());
    expectEquals("INVALID_CLASS NULL_POINTER MUST_POSSESS_CAPABILITY WRONG_PHASE NOT_MONITOR_OWNER "
                     + "INVALID_THREAD NOT_AVAILABLE ",
                 refusals().replace("JVMTI_ERROR_", ""));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    if (args[0].equals("exit")) System.exit(3);
  }

  static volatile Throwable caught;

  static void inspectsAndStopsAnotherThread() throws Exception {
    Object lock = new Object();
    CountDownLatch locked = new CountDownLatch(1);
    Thread spinner = new Thread() {
      @Override
      public void run() {
        synchronized (lock) {
          locked.countDown();
          while (caught == null) {}
        }
      }
    };
    spinner.setUncaughtExceptionHandler((thread, exception) -> caught = exception);
    spinner.start();
    locked.await();
    expectEquals("run ", stack(spinner, -1, 1));
    expectEquals(List.of(lock), List.of(monitors(spinner)));
    Throwable sent = new IllegalStateException();
    stop(spinner, sent);
    spinner.join();
    expectEquals(sent, caught);
  }

  static void launch() throws Exception {
    String classes = System.getProperty("java.class.path");
    String agent = "-agentpath:" + Path.of(classes, "libNativeAgent.so");
    String ending = "hook\ndeath\nunloaded\n";
    new ChildVm(agent + "=some options", "-Dagent.options=", "-cp", classes, "NativeAgent", "return").expectExit(0, ending);
    new ChildVm(agent + "=some options", "-Dagent.options=", "-cp", classes, "NativeAgent", "exit").expectExit(3, ending);
    new ChildVm(agent + "=fail", "-version").expectExit(1, "agent library failed Agent_OnLoad");
    new ChildVm("-agentlib:absent", "-version").expectExit(1, "Could not find agent library absent");
    new ChildVm("-javaagent:absent.jar", "-version").expectExit(1, "absent.jar");
    new ChildVm("-agentlib:jdwp=help", "-version").expectExit(1, "needs breakpoints");
  }
}
