import java.io.PrintWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Damages the small classes of a jar at random, and prints whether each mutant links. Two VMs should print the
 * same. Arguments: JAR COUNT.
 */
public class Verdicts {
  static class Loader extends ClassLoader {
    Loader(ClassLoader parent) {
      super(parent);
    }

    String judge(byte[] bytes) {
      try {
        defineClass(null, bytes, 0, bytes.length).getConstructors(); // Links it, and runs none of its code.
        return "accepted";
      } catch (LinkageError | SecurityException e) {
        return e.getClass().getSimpleName();
      }
    }
  }

  public static void main(String[] args) throws Exception {
    List<byte[]> seeds = new ArrayList<>();
    ClassLoader library = new URLClassLoader(new URL[] {Path.of(args[0]).toUri().toURL()}, null);
    try (ZipFile jar = new ZipFile(args[0])) {
      for (ZipEntry entry : jar.stream().toList()) {
        if (!entry.getName().endsWith(".class") || entry.getSize() > 3000) continue;
        byte[] bytes = jar.getInputStream(entry).readAllBytes();
        if (new Loader(library).judge(bytes).equals("accepted")) seeds.add(bytes);
      }
    }
    Random random = new Random(1);
    try (PrintWriter out = new PrintWriter(System.out)) {
      for (int i = 0; i < Integer.parseInt(args[1]); i++) {
        byte[] bytes = seeds.get(random.nextInt(seeds.size())).clone();
        if (i % 4 == 0) bytes[7] = 49; // Verified by inference.
        int at = bytes.length - 1 - random.nextInt(bytes.length / (1 + i % 3)); // Code lies towards the end.
        bytes[at] += random.nextBoolean() ? random.nextInt(256) : random.nextInt(5) - 2;
        out.println(i + " " + new Loader(library).judge(bytes));
      }
    }
  }
}
