import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;

/**
 * Shows that unloading gives everything back. Deploys 20,000 versions of a class, each run until it is
 * compiled, and fails if resident memory is then over 5% above what it was after 2,000. It calls System.gc()
 * before each measurement, and as often as its argument, if any, says.
 */
public class Redeployments {
  static final int CALLS = 20_000;

  // Each version has its number in place of these zeros.
  public static class Service00000 implements IntUnaryOperator {
    @Override
    public int applyAsInt(int total) {
      return total + "version 00000".charAt(12);
    }
  }

  static class Loader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  static void deploy(String template, int version) throws ReflectiveOperationException {
    String digits = Integer.toString(100_000 + version).substring(1);
    Class<?> type = new Loader().define(template.replace("00000", digits).getBytes(ISO_8859_1));
    var service = (IntUnaryOperator) type.getConstructor().newInstance();
    int total = 0;
    for (int i = 0; i < CALLS; i++) total = service.applyAsInt(total);
    if (total != CALLS * digits.charAt(4)) throw new AssertionError("version " + version);
  }

  static long residentKibAfter(int first, int end, int period) throws Exception {
    try (InputStream file = Redeployments.class.getResourceAsStream("Redeployments$Service00000.class")) {
      String template = new String(file.readAllBytes(), ISO_8859_1);
      for (int version = first; version < end; version++) {
        deploy(template, version);
        if ((version + 1) % period == 0 || version + 1 == end) System.gc();
      }
    }
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.split("VmRSS:")[1].split("kB")[0].strip());
  }

  public static void main(String[] args) throws Exception {
    int period = args.length > 0 ? Integer.parseInt(args[0]) : Integer.MAX_VALUE;
    residentKibAfter(0, 0, period); // Measuring takes memory of its own the first time.
    long early = residentKibAfter(0, 2_000, period);
    long late = residentKibAfter(2_000, 20_000, period);
    System.out.printf("%d KiB after 2,000, %d KiB after 20,000 (%+.1f%%); %d classes unloaded%n", early, late,
        100.0 * (late - early) / early, ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
    if (late > 1.05 * early) System.exit(1);
  }
}
