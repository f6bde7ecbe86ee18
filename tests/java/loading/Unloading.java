// RUN: -Xlog:class+unload -Xbatch
// RUN: -Xlog:class+unload -XX:+UseG1GC
// STDOUT: unloading class p.Plugin

import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** What keeps a class loaded, what does not, and that its loader's native library goes with it. */
public class Unloading extends ClassForge {
  static Object anchor;

  static byte[] supplier(String name) {
    return classFile(name, OBJECT, implementing("java.util.function.Supplier"),
        type -> type.withMethodBody("get", GIVES_OBJECT, ACC_PUBLIC, code -> code.ldc(type(name)).areturn()));
  }

  static Class<?> newPlugin() throws Exception {
    return new ClassForge().add("p.Plugin", supplier("p.Plugin")).loadClass("p.Plugin");
  }

  static Class<?> newHidden(ClassOption... options) throws Exception {
    return MethodHandles.lookup().defineHiddenClass(supplier("Hidden"), true, options).lookupClass();
  }

  // Its compiled code inlines the class, and its profile names it.
  static Class<?> heat(Class<?> type) throws Exception {
    Supplier<?> supplier = (Supplier<?>) type.getConstructor().newInstance();
    for (int i = 0; i < 100_000; i++) Checks.expect(supplier.get() == type);
    return type;
  }

  static boolean isCollected(Reference<?> reference) {
    for (int i = 0; i < 3 && !reference.refersTo(null); i++) System.gc();
    return reference.refersTo(null);
  }

  // A compilation in progress holds its classes until it ends.
  static boolean isCollectedOnceCompiled(Reference<?> reference) throws InterruptedException {
    for (int i = 0; i < 500 && !isCollected(reference); i++) Thread.sleep(10);
    return reference.refersTo(null);
  }

  static Reference<?> watch(Callable<Class<?>> maker) throws Exception {
    return new WeakReference<>(maker.call());
  }

  interface Keeper {
    Object keep(Class<?> type) throws Exception;
  }

  static void expectKeeps(Keeper keeper) throws Exception {
    Reference<?> plugin = watch(() -> {
      Class<?> type = newPlugin();
      anchor = keeper.keep(type);
      return type;
    });
    Checks.expect(!isCollected(plugin));
    anchor = null;
    Checks.expect(isCollected(plugin));
  }

  static boolean isLibraryMapped() throws Exception {
    return Files.readString(Path.of("/proc/self/maps")).contains("libUnloading.so");
  }

  static void nativeLibraryIsClosed() throws Throwable {
    new ClassForge().runIn("p", code -> code.ldc("Unloading")
        .invokestatic(type("java.lang.System"), "loadLibrary", MethodTypeDesc.of(CD_void, CD_String))
        .invokestatic(type("Unloading"), "expectLibraryMapped", MTD_void).aconst_null());
    while (isLibraryMapped()) {
      System.gc();
      Thread.sleep(10);
    }
  }

  public static void expectLibraryMapped() throws Exception {
    Checks.expect(isLibraryMapped());
  }

  public static void main(String[] args) throws Throwable {
    expectKeeps(Class::getClassLoader);
    expectKeeps(type -> type.getConstructor().newInstance());
    expectKeeps(type -> Array.newInstance(type, 0, 0));
    expectKeeps(type -> {
      ClassLoader user = new ClassForge(type.getClassLoader());
      Class.forName("p.Plugin", false, user);
      return user;
    });
    for (int i = 0; i < 3; i++) {
      Checks.expect(isCollectedOnceCompiled(watch(() -> heat(newPlugin()))));
      Checks.expect(isCollectedOnceCompiled(watch(() -> heat(newHidden()))));
    }
    Checks.expect(!isCollected(watch(() -> newHidden(ClassOption.STRONG))));
    nativeLibraryIsClosed();
  }
}
