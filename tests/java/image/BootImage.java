import java.io.File;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A start from the image is a cold start in all but time, and a bad image is passed over. */
public class BootImage extends Checks {
  static final String CLASSES = System.getProperty("java.class.path");
  static final String MARK = "of-one-process";
  static final Map<String, String> ELSEWHERE = Map.of("LC_ALL", "C", "TZ", "Asia/Tokyo", "HOME", "/nowhere");

  public static class Probe {
    static boolean isDirectMemoryLimited() {
      try {
        return java.nio.ByteBuffer.allocateDirect(2 << 20) == null;
      } catch (OutOfMemoryError limited) {
        return true;
      }
    }

    public static void main(String[] arguments) throws Exception {
      System.out.println("charset " + Charset.defaultCharset());
      System.out.println("folder " + new File("x").getAbsolutePath().equals(Path.of("x").toAbsolutePath().toString()));
      System.out.println("boxes " + (Integer.valueOf(1000) == Integer.valueOf(1000)));
      System.out.println("open " + String.class.getDeclaredField("value").trySetAccessible());
      System.out.println("hidden " + System.getProperty("jdk.module.addopens.0"));
      System.out.println("direct " + isDirectMemoryLimited());
      System.out.println("names " + List.of(int.class, void.class, long[].class));
      System.out.println("sql " + ModuleLayer.boot().findModule("java.sql").isPresent());
      System.out.println("interned " + (new String("UTF-8").intern() == java.nio.charset.StandardCharsets.UTF_8.name()));
    }
  }

  static ChildVm probe(String... options) throws Exception {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of("-Xlog:cache", "-cp", CLASSES, "BootImage$Probe"));
    return new ChildVm(ELSEWHERE, arguments.toArray(String[]::new));
  }

  static Path write(String folder, Map<String, String> environment, String... options) throws Exception {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.add("-XX:DumpBootImage=" + Path.of(System.getProperty("java.home"), "../image-warmup"));
    arguments.addAll(List.of("-XX:BootImageFolder=" + Files.createDirectory(Path.of(folder)), "-version"));
    new ChildVm(environment, arguments.toArray(String[]::new)).expectExit(0);
    try (var files = Files.list(Path.of(folder))) {
      return files.findFirst().orElseThrow();
    }
  }

  static void nothingOfTheProcessIsSaved(Path image) throws Exception {
    String bytes = Files.readString(image, java.nio.charset.StandardCharsets.ISO_8859_1);
    expect(bytes.contains("java.base"));
    for (String trace : List.of(MARK, System.getProperty("java.home"), System.getProperty("user.dir"))) {
      expectEquals(-1, bytes.indexOf(trace));
    }
  }

  static void optionsTakeEffect(String folder) throws Exception {
    probe(folder).expectExit(0, "Using the", "charset UTF-8", "folder true", "boxes false", "open false", "direct false", "interned true",
        "names [int, void, class [J]");
    probe(folder, "-Dfile.encoding=ISO-8859-2").expectExit(0, "Using the", "charset ISO-8859-2");
    probe(folder, "--add-opens=java.base/java.lang=ALL-UNNAMED").expectExit(0, "Using the", "open true", "hidden null");
    probe(folder, "-Djava.lang.Integer.IntegerCache.high=1000").expectExit(0, "made without", "boxes true");
    probe(folder, "-XX:MaxDirectMemorySize=1m").expectExit(0, "Using the", "direct true");
    probe(folder, "--limit-modules=java.base").expectExit(0, "Not using", "sql false");
    probe(folder, "-Xshare:off").expectExit(0, "because of -Xshare:off", "sql true");
  }

  static void badImagesAreIgnored(String folder, Path image) throws Exception {
    byte[] whole = Files.readAllBytes(image);
    byte[] foreign = whole.clone();
    foreign[0] ^= 1;
    byte[] misshapen = whole.clone();
    misshapen[16] ^= 1;
    for (byte[] bad : List.of(new byte[0], Arrays.copyOf(whole, whole.length / 2), foreign, misshapen)) {
      Files.write(image, bad);
      probe(folder).expectExit(0, "Not using", "sql true");
    }
    probe(folder, "-Xshare:on").expectExit(1, "no boot image can be used");
  }

  public static void main(String[] arguments) throws Exception {
    List<String> options = new ArrayList<>(List.of("-XX:ActiveProcessorCount=7", "-Xmx900m"));
    for (String name : List.of("user.name", "user.home", "user.language", "user.country", "user.timezone", "java.io.tmpdir",
        "java.library.path", "java.class.path", "os.version", "any.other")) {
      options.add("-D" + name + "=" + MARK);
    }
    Path image = write("boot images", Map.of("LC_ALL", "C.UTF-8", "HOME", MARK), options.toArray(String[]::new));
    nothingOfTheProcessIsSaved(image);
    optionsTakeEffect("-XX:BootImageFolder=boot images");
    badImagesAreIgnored("-XX:BootImageFolder=boot images", image);
  }
}
