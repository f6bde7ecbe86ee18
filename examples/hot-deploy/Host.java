import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Cleaner;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import javax.tools.ToolProvider;

/**
 * Serves FOLDER/Service.java under constant load, and swaps in each saved version. Ctrl-D ends it.
 *
 * <pre>./dev run examples/hot-deploy/Host.java examples/hot-deploy/service</pre>
 */
public class Host {
  private final Path source;
  private final Cleaner cleaner = Cleaner.create();
  private final LongAdder served = new LongAdder();
  private final LongAdder failed = new LongAdder();
  private volatile UnaryOperator<String> service;
  private String deployedText;
  private int versions;

  Host(Path source) {
    this.source = source;
  }

  public static void main(String[] args) throws Exception {
    if (args.length != 1 || !Files.isRegularFile(Path.of(args[0], "Service.java"))) {
      System.err.println("Give a folder that holds Service.java");
      System.exit(2);
    }
    Path folder = Path.of(args[0]);
    Host host = new Host(folder.resolve("Service.java"));
    Thread watcher;
    try (WatchService changes = folder.getFileSystem().newWatchService()) {
      folder.register(changes, ENTRY_CREATE, ENTRY_MODIFY);
      host.deploy();
      if (host.service == null) System.exit(1);
      Thread.ofPlatform().daemon().start(host::sendRequests);
      watcher = Thread.ofPlatform().start(() -> host.watch(changes));
      System.in.transferTo(OutputStream.nullOutputStream());
    }
    watcher.join();
    System.out.printf("%d requests served, %d failed%n", host.served.sum(), host.failed.sum());
  }

  private void sendRequests() {
    while (true) {
      try {
        service.apply("client");
        served.increment();
      } catch (RuntimeException e) {
        failed.increment();
      }
      LockSupport.parkNanos(100_000);
    }
  }

  private void watch(WatchService changes) {
    try {
      while (true) {
        WatchKey key = changes.take();
        key.pollEvents();
        key.reset();
        deploy();
      }
    } catch (ClosedWatchServiceException | InterruptedException e) {
      // The host is ending.
    }
  }

  /** A version that does not compile, load or answer leaves the present one in service. */
  private void deploy() {
    try {
      String text = Files.readString(source);
      if (text.isBlank() || text.equals(deployedText)) return; // One save makes several events.
      deployedText = text;
      String name = "version " + ++versions;
      UnaryOperator<String> next = load(name);
      String answer = next.apply("world");
      service = next;
      System.out.println(name + " is live: " + answer);
      cleaner.register(next.getClass(), () -> System.out.println(name + " is unloaded"));
    } catch (Exception | LinkageError e) {
      System.out.println("not deployed: " + e);
      return;
    }
    Thread.ofPlatform().daemon().start(Host::collectRetiredVersions);
  }

  /** Only so that unloading shows at once. The later rounds catch a version that was still serving. */
  private static void collectRetiredVersions() {
    for (long pause = 10_000_000; pause < 20_000_000_000L; pause *= 4) {
      LockSupport.parkNanos(pause);
      System.gc();
    }
  }

  @SuppressWarnings("unchecked")
  private UnaryOperator<String> load(String name) throws IOException, ReflectiveOperationException {
    Path classes = Files.createTempDirectory("hot-deploy");
    try (var loader = new URLClassLoader(name, new URL[] {classes.toUri().toURL()}, ClassLoader.getPlatformClassLoader())) {
      if (ToolProvider.getSystemJavaCompiler().run(null, null, null, "-d", classes.toString(), source.toString()) != 0) {
        throw new IOException(source + " does not compile");
      }
      for (String file : classes.toFile().list()) loader.loadClass(file.replaceFirst("\\.class$", ""));
      return (UnaryOperator<String>) loader.loadClass("Service").getConstructor().newInstance();
    } finally {
      try (var files = Files.walk(classes)) {
        for (Path file : files.toList().reversed()) Files.delete(file);
      }
    }
  }
}
