import static java.lang.constant.ConstantDescs.CD_String;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.ref.WeakReference;

/** Loaders, a redeployment and a collection: ./dev run examples/Tour.java */
public class Tour {
  /** Holds one version of the class Greeter. */
  static class Deployment extends ClassLoader {
    final Class<?> greeter;

    Deployment(String name, String greeting) {
      super(name, getSystemClassLoader());
      byte[] bytes = ClassFile.of().build(ClassDesc.of("Greeter"), type -> type.withMethodBody(
          "greet", MethodTypeDesc.of(CD_String), ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC,
          code -> code.ldc(greeting).areturn()));
      greeter = defineClass("Greeter", bytes, 0, bytes.length);
    }

    void greet() throws ReflectiveOperationException {
      System.out.printf("  Greeter in loader %s says: %s%n", getName(), greeter.getMethod("greet").invoke(null));
    }
  }

  public static void main(String[] args) throws Exception {
    System.out.printf("Java %d on %s%n", Runtime.version().feature(), System.getProperty("java.vm.name"));

    System.out.println("\nEach class has a defining loader");
    for (Class<?> type : new Class<?>[] {String.class, java.sql.Date.class, com.sun.tools.javac.Main.class}) {
      ClassLoader loader = type.getClassLoader();
      System.out.printf("  %-26s %s%n", type.getName(), loader == null ? "bootstrap" : loader.getName());
    }

    System.out.println("\nA new loader redeploys a class under the same name");
    Deployment live = new Deployment("v1", "Hello");
    live.greet();
    var retired = new WeakReference<Class<?>>(live.greeter);
    live = new Deployment("v2", "Selamat pagi");
    live.greet();

    System.out.println("\nA collection frees garbage, and classes that nothing uses");
    byte[][] garbage = new byte[32][1 << 20];
    long before = usedMegabytes();
    garbage[0][0] = 1;
    garbage = null;
    System.gc();
    System.out.printf("  heap in use: %d MB, then %d MB%n", before, usedMegabytes());
    System.out.printf("  Greeter in loader v1 is %s%n", retired.refersTo(null) ? "unloaded" : "still loaded");
    live.greet();
  }

  static long usedMegabytes() {
    return (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) >> 20;
  }
}
