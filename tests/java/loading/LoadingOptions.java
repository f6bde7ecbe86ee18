import static java.lang.classfile.ClassFile.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** The options that say where classes come from, which are verified, and what is logged. */
public class LoadingOptions extends ClassForge {
  /** Says which loader has each class, or why none has. */
  public static class Finder {
    public static void main(String[] names) {
      for (String name : names) {
        System.out.println(name.concat(": ").concat(describe(name)));
      }
    }

    static String describe(String name) {
      try {
        ClassLoader loader = Class.forName(name).getClassLoader();
        return loader == null ? "boot" : loader.getName();
      } catch (ClassNotFoundException | LinkageError e) {
        return e.getClass().getSimpleName();
      }
    }
  }

  static void writeClass(String folder, String name, Part... parts) throws IOException {
    Path file = Path.of(folder, name.replace('.', '/') + ".class");
    Files.createDirectories(file.getParent());
    Files.write(file, classFile(name, OBJECT, parts));
  }

  static void writeJar(String path, String name) throws IOException {
    Files.createDirectories(Path.of(path).getParent());
    try (var jar = new JarOutputStream(Files.newOutputStream(Path.of(path)))) {
      jar.putNextEntry(new JarEntry(name.replace('.', '/') + ".class"));
      jar.write(classFile(name, OBJECT));
    }
  }

  static ChildVm find(String names, String... options) throws IOException {
    var arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of("-cp", System.getProperty("java.class.path") + ":app", Finder.class.getName()));
    arguments.addAll(List.of(names.split(" ")));
    return new ChildVm(arguments.toArray(String[]::new));
  }

  public static void main(String[] args) throws Exception {
    Part unsound = type -> type.withMethodBody("m", GIVES_OBJECT, ACC_STATIC, code -> code.iconst_0().areturn());
    writeClass("app", "a.Unsound", unsound);
    writeClass("app", "b.Both");
    writeClass("boot é", "b.Both");
    writeClass("boot é", "b.Unsound", unsound);
    writeJar("jars/boot.jar", "b.Packed");
    writeJar("ext/one.jar", "e.Extension");
    writeClass("patch", "java.util.Added");
    writeClass("sql", "java.sql.Added");

    String append = "-Xbootclasspath/a:missing:boot é:jars/boot.jar";
    find("b.Both a.Unsound e.Extension")
        .expectExit(0, "b.Both: app", "a.Unsound: VerifyError", "e.Extension: ClassNotFoundException");
    find("b.Both b.Packed b.Unsound", append).expectExit(0, "b.Both: boot", "b.Packed: boot", "b.Unsound: boot");
    find("b.Unsound", append, "-Xverify:all").expectExit(0, "b.Unsound: VerifyError");
    find("a.Unsound", "-Xverify:none").expectExit(0, "a.Unsound: app");
    find("java.util.Added", "-Xbootclasspath/a:patch").expectExit(0, "Added: ClassNotFoundException");
    find("java.util.Added java.sql.Added", "--patch-module=java.base=patch", "--patch-module=java.sql=sql")
        .expectExit(0, "java.util.Added: boot", "java.sql.Added: platform");
    find("b.Both", "-verbose:class").expectExit(0, "java.lang.Object source: ", "b.Both source: file:");
    find("b.Both", "-Xlog:class+init").expectExit(0, "Initializing 'b/Both'");
    find("e.Extension", "-Djava.ext.dirs=missing:ext").expectExit(0, "e.Extension: platform");
  }
}
