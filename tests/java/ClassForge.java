import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_INTERFACE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A loader of classes that are built on the spot, and that javac might refuse. It asks its parent last. */
public class ClassForge extends ClassLoader {
  public static final MethodTypeDesc GIVES_OBJECT = MethodTypeDesc.of(CD_Object);
  public static final String OBJECT = "java.lang.Object";

  /** One piece of a class. */
  public interface Part extends Consumer<ClassBuilder> {}

  public final List<String> requests = new ArrayList<>();
  private final Map<String, byte[]> files = new HashMap<>();
  private int callers;

  public ClassForge() {}

  public ClassForge(ClassLoader parent) {
    super(parent);
  }

  public static ClassDesc type(String name) {
    return ClassDesc.of(name);
  }

  public static Part flags(int flags) {
    return type -> type.withFlags(flags);
  }

  public static Part implementing(String... names) {
    return type -> type.withInterfaceSymbols(Arrays.stream(names).map(ClassForge::type).toList());
  }

  /** {@code Object m()}, which returns the text. */
  public static Part methodM(int flags, String text) {
    return type -> type.withMethodBody("m", GIVES_OBJECT, flags, code -> code.ldc(text).areturn());
  }

  public static Part abstractM() {
    return type -> type.withMethod("m", GIVES_OBJECT, ACC_PUBLIC | ACC_ABSTRACT, _ -> {});
  }

  /** {@code public static Object run()}, which returns what the code pushes. */
  public static Part runs(Consumer<CodeBuilder> body) {
    return type -> type.withMethodBody("run", GIVES_OBJECT, ACC_PUBLIC | ACC_STATIC, body.andThen(CodeBuilder::areturn));
  }

  public static CodeBuilder construct(CodeBuilder code, String name) {
    return code.new_(type(name)).dup().invokespecial(type(name), "<init>", MTD_void);
  }

  /** A public class with a public constructor. */
  public static byte[] classFile(String name, String superclass, Part... parts) {
    return ClassFile.of().build(type(name), type -> {
      type.withFlags(ACC_PUBLIC).withSuperclass(type(superclass));
      type.withMethodBody("<init>", MTD_void, ACC_PUBLIC,
          code -> code.aload(0).invokespecial(type(superclass), "<init>", MTD_void).return_());
      for (Part part : parts) part.accept(type);
    });
  }

  public ClassForge add(String name, byte[] bytes) {
    files.put(name, bytes);
    return this;
  }

  public ClassForge addClass(String name, String superclass, Part... parts) {
    return add(name, classFile(name, superclass, parts));
  }

  public ClassForge addInterface(String name, Part... parts) {
    return add(name, ClassFile.of().build(type(name), type -> {
      type.withFlags(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT);
      for (Part part : parts) part.accept(type);
    }));
  }

  /** Calls the method that {@link #runs} made. */
  public Object run(String name) throws Throwable {
    try {
      return loadClass(name).getMethod("run").invoke(null);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  /** Runs the code in a new class of that package. */
  public Object runIn(String packageName, Consumer<CodeBuilder> body) throws Throwable {
    String name = packageName + ".Caller" + callers++;
    return addClass(name, OBJECT, runs(body)).run(name);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    requests.add(name);
    byte[] bytes = files.get(name);
    if (bytes == null) return super.loadClass(name, resolve);
    Class<?> loaded = findLoadedClass(name);
    return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
  }
}
