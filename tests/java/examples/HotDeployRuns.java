import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

public class HotDeployRuns {
  public static void main(String[] args) throws Exception {
    String source = Files.readString(Path.of(ChildVm.inCheckout("examples/hot-deploy/service/Service.java")));
    Files.createDirectory(Path.of("service"));
    save(source);
    ChildVm host = new ChildVm(ChildVm.inCheckout("examples/hot-deploy/Host.java"), "service");
    host.await("version 1 is live: Hello, world");
    save("not Java");
    host.await("does not compile");
    save(source.replace("Hello", "Halo"));
    host.await("version 3 is live: Halo, world");
    host.await("version 1 is unloaded");
    host.expectExit(0, "requests served, 0 failed");
  }

  static void save(String source) throws Exception {
    Files.move(Files.writeString(Path.of("draft"), source), Path.of("service/Service.java"), StandardCopyOption.ATOMIC_MOVE);
  }
}
