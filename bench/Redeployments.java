import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;

/**
 * Shows that unloading gives everything back. Deploys 20,000 versions of a class, each run until it is
 * compiled, and fails if resident memory is then over 5% above what it was after 2,000.
 *
 * <p>./dev run -Xbatch bench/Redeployments.java
 */
public class Redeployments {
  static final int CALLS = 20_000;

  static class Loader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  // Each version has a name and a constant of its own.
  static byte[] service(int version) {
    return ClassFile.of().build(ClassDesc.of("Service" + version), type -> type
        .withFlags(ClassFile.ACC_PUBLIC)
        .withInterfaceSymbols(ClassDesc.of(IntUnaryOperator.class.getName()))
        .withMethodBody("<init>", ConstantDescs.MTD_void, ClassFile.ACC_PUBLIC,
            code -> code.aload(0).invokespecial(ConstantDescs.CD_Object, "<init>", ConstantDescs.MTD_void).return_())
        .withMethodBody("applyAsInt", MethodTypeDesc.of(ConstantDescs.CD_int, ConstantDescs.CD_int),
            ClassFile.ACC_PUBLIC,
            code -> code.ldc("version " + version)
                .invokevirtual(ConstantDescs.CD_String, "length", MethodTypeDesc.of(ConstantDescs.CD_int))
                .iload(1).iadd().ireturn()));
  }

  static void deploy(int version) throws ReflectiveOperationException {
    var service = (IntUnaryOperator) new Loader().define(service(version)).getConstructor().newInstance();
    int total = 0;
    for (int i = 0; i < CALLS; i++) total = service.applyAsInt(total);
    if (total != CALLS * ("version " + version).length()) throw new AssertionError("version " + version);
  }

  static long residentKibAfter(int first, int end) throws Exception {
    for (int version = first; version < end; version++) {
      deploy(version);
      if (version % 500 == 499) System.gc();
    }
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.split("VmRSS:")[1].split("kB")[0].strip());
  }

  public static void main(String[] args) throws Exception {
    long early = residentKibAfter(0, 2_000);
    long late = residentKibAfter(2_000, 20_000);
    System.out.printf("%d KiB after 2,000, %d KiB after 20,000 (%+.1f%%); %d classes unloaded%n", early, late,
        100.0 * (late - early) / early, ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
    if (late > 1.05 * early) System.exit(1);
  }
}
