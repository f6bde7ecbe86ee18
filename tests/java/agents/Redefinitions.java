// RUN: -Dchild=-Xint
// RUN: -Dchild=-Xbatch
// RUN: -Dchild=-Xmx64m
// RUN: -Dchild=-jar
import static java.lang.constant.ConstantDescs.*;

import java.io.IOException;
import java.lang.classfile.*;
import java.lang.classfile.attribute.*;
import java.lang.classfile.instruction.*;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.*;
import java.util.jar.*;

/** A Java agent changes classes as they load, and while their compiled code runs. */
public class Redefinitions extends Checks {
  static final ClassFile FILES = ClassFile.of();
  static final int HOT = 300_000;
  static Instrumentation instrumentation;

  /** Each version has its own number in place of 1000. */
  public static class Target {
    static int counter = 7;
    int field;

    static int number() { return 1000; }
    int virtualNumber() { return 1000; }
    static IntSupplier lambda() { return () -> 1000; }
    static int length(String text) { return text.length(); }

    static long sum(int count, IntConsumer step) {
      long sum = 0;
      for (int i = 0; i < count; i++) {
        step.accept(i);
        sum += 1000;
      }
      return sum;
    }
  }

  static class Heir extends Target {}

  static class Late {
    static int number() { return 1000; }
  }

  public static void premain(String options, Instrumentation given) {
    expectEquals("some, options", options);
    instrumentation = given;
  }

  public static void agentmain(String options, Instrumentation given) {
    instrumentation = given;
  }

  public static void main(String[] args) throws Throwable {
    if (instrumentation == null) {
      launch();
      return;
    }
    changesInlinedCode();
    letsRunningFramesFinish();
    changesCodeOfOtherThreads();
    changesCodeOfParkedVirtualThreads();
    keepsIdentities();
    refusesOtherSchemas();
    retransformsFromTheLastingBytes();
    changesTheLibrary();
    reusesVersions();
    extendsPaths();
    System.out.println("all done");
  }

  static void launch() throws Exception {
    String classes = Path.of(System.getProperty("java.class.path")).toUri().toString();
    Manifest manifest = new Manifest();
    Map.of("Manifest-Version", "1.0", "Class-Path", classes, "Main-Class", "Redefinitions",
           "Premain-Class", "Redefinitions", "Launcher-Agent-Class", "Redefinitions",
           "Can-Redefine-Classes", "true", "Can-Retransform-Classes", "true",
           "Can-Set-Native-Method-Prefix", "true")
        .forEach(manifest.getMainAttributes()::putValue);
    new JarOutputStream(Files.newOutputStream(Path.of("the agent.jar")), manifest).close();
    String flag = System.getProperty("child");
    // The launcher starts the agent of a -jar in a VM that has booted without one.
    (flag.equals("-jar") ? new ChildVm(flag, "the agent.jar")
                         : new ChildVm(flag, "-javaagent:the agent.jar=some, options", "Redefinitions"))
        .expectExit(0, "all done");
  }

  static byte[] bytesOf(String name) throws IOException {
    try (var in = Redefinitions.class.getResourceAsStream(name + ".class")) {
      return in.readAllBytes();
    }
  }

  static byte[] transformed(byte[] bytes, ClassTransform transform) {
    return FILES.transformClass(FILES.parse(bytes), transform);
  }

  static byte[] renumbered(byte[] bytes, IntUnaryOperator change) {
    return transformed(bytes, ClassTransform.transformingMethodBodies((code, element) -> {
      if (element instanceof ConstantInstruction constant && constant.constantValue() instanceof Number value
          && value.intValue() >= 1000) {
        int changed = change.applyAsInt(value.intValue());
        if (value instanceof Long) code.loadConstant((long) changed);
        else code.loadConstant(changed);
      } else {
        code.with(element);
      }
    }));
  }

  static byte[] version(int number) throws IOException {
    return renumbered(bytesOf("Redefinitions$Target"), old -> number);
  }

  static void redefine(byte[] bytes) {
    try {
      instrumentation.redefineClasses(new ClassDefinition(Target.class, bytes));
    } catch (ClassNotFoundException | UnmodifiableClassException e) {
      throw new AssertionError(e);
    }
  }

  static void changesInlinedCode() throws Exception {
    redefine(version(1000));
    byte[] next = version(2000);
    Target heir = new Heir();
    long sum = 0;
    for (int i = 0; i < 2 * HOT; i++) {
      if (i == HOT) redefine(next);
      sum += Target.number() + heir.virtualNumber();
    }
    expectEquals(6000L * HOT, sum);
    expectEquals(2000, Target.lambda().getAsInt());
  }

  static void letsRunningFramesFinish() throws Exception {
    redefine(version(1000));
    byte[] next = version(3000);
    // The frame goes on long enough to be hot again.
    expectEquals(2000L * HOT, Target.sum(2 * HOT, i -> {
      if (i != HOT) return;
      redefine(next);
      System.gc();
    }));
    expectEquals(3000L * HOT, Target.sum(HOT, i -> {}));
  }

  static volatile int reached;

  static void changesCodeOfOtherThreads() throws Exception {
    redefine(version(1000));
    Thread spinner = Thread.ofPlatform().daemon().start(() -> {
      for (int seen = 1000; seen < 1020; reached = ++seen) {
        while (Target.number() == seen) {}
      }
    });
    for (int number = 1001; number <= 1020; number++) {
      redefine(version(number));
      while (reached != number) Thread.sleep(5);
    }
    spinner.join();
  }

  static void pause(int i) {
    do {
      LockSupport.parkNanos(1000);
      if (i == HOT && reached == 0) reached = 1;
    } while (reached == 1);
  }

  static void changesCodeOfParkedVirtualThreads() throws Exception {
    redefine(version(1000));
    reached = 0;
    long[] sum = new long[1];
    Thread parker = Thread.ofVirtual().start(() -> {
      long total = 0;
      for (int i = 0; i < 2 * HOT; i++) {
        // Parking is usual here, so that the frame is still compiled when it matters.
        if (i % 1000 == 0) pause(i);
        total += Target.number();
      }
      sum[0] = total;
    });
    while (reached != 1) Thread.sleep(5);
    redefine(version(2000));
    reached = 2;
    parker.join();
    expectEquals(3000L * HOT, sum[0]);
  }

  static void keepsIdentities() throws Throwable {
    redefine(version(1000));
    var method = Target.class.getDeclaredMethod("number");
    MethodHandle handle =
        MethodHandles.lookup().findVirtual(Target.class, "virtualNumber", MethodType.methodType(int.class));
    var earlier = expectThrows(NullPointerException.class, () -> Target.length(null));
    Target.counter = 8;
    expectEquals(0, Target.class.getAnnotations().length);

    // With its methods in another order, new constant numbers, and an annotation.
    ClassModel model = FILES.parse(version(4000));
    redefine(FILES.build(model.thisClass().asSymbol(), type -> {
      type.with(RuntimeVisibleAnnotationsAttribute.of(Annotation.of(ClassDesc.of("java.lang.Deprecated"))));
      for (ClassElement element : model) {
        if (!(element instanceof MethodModel)) type.with(element);
      }
      model.methods().reversed().forEach(type::with);
    }));
    expectEquals(4000, method.invoke(null));
    expectEquals(4000, Target.class.getDeclaredMethod("number").invoke(null));
    expectEquals(4000, (int) handle.invokeExact(new Target()));
    expectEquals(8, Target.counter);
    expect(Target.class.isAnnotationPresent(Deprecated.class));
    expectEquals("length", earlier.getStackTrace()[0].getMethodName());
    expect(earlier.getMessage() == null || earlier.getMessage().contains("String.length()"));
  }

  static void expectRefusal(String reason, ClassTransform change) throws IOException {
    byte[] bytes = transformed(version(5000), change);
    String message = expectThrows(UnsupportedOperationException.class, () -> redefine(bytes)).getMessage();
    if (!message.contains(reason)) throw new AssertionError(message);
  }

  static void refusesOtherSchemas() throws Exception {
    redefine(version(1000));
    Predicate<ClassElement> isNumber = e -> e instanceof MethodModel m && m.methodName().equalsString("number");
    expectRefusal("schema", ClassTransform.endHandler(type -> type.withField("more", CD_int, 0)));
    expectRefusal("add a method",
                  ClassTransform.endHandler(type -> type.withMethodBody("more", MTD_void, 0, CodeBuilder::return_)));
    expectRefusal("delete a method", ClassTransform.dropping(isNumber));
    expectRefusal("superclass", ClassTransform.endHandler(type -> type.withInterfaceSymbols(CD_List)));
    expectRefusal("class modifiers", ClassTransform.endHandler(type -> type.withFlags(ClassFile.ACC_FINAL)));
    expectRefusal("NestHost", ClassTransform.dropping(e -> e instanceof NestHostAttribute));
    expectRefusal("method modifiers", ClassTransform.dropping(isNumber).andThen(ClassTransform.endHandler(
        type -> type.withMethodBody("number", MethodTypeDesc.of(CD_int), ClassFile.ACC_STATIC | ClassFile.ACC_PUBLIC,
                                    code -> code.iconst_0().ireturn()))));

    byte[] unsound = transformed(version(5000), ClassTransform.dropping(isNumber).andThen(ClassTransform.endHandler(
        type -> type.withMethodBody("number", MethodTypeDesc.of(CD_int), ClassFile.ACC_STATIC,
                                    code -> code.aconst_null().ireturn()))));
    expectThrows(VerifyError.class, () -> redefine(unsound));
    expectThrows(ClassFormatError.class, () -> redefine(Arrays.copyOf(version(5000), 100)));
    expectThrows(NoClassDefFoundError.class, () -> redefine(bytesOf("Redefinitions$Heir")));
    expectThrows(UnmodifiableClassException.class, () -> instrumentation.retransformClasses(int[].class));
    expect(!instrumentation.isModifiableClass(Target.lambda().getClass()));
    // All classes change, or none.
    expectThrows(ClassFormatError.class,
                 () -> instrumentation.redefineClasses(new ClassDefinition(Target.class, version(5000)),
                                                       new ClassDefinition(Heir.class, new byte[4])));
    expectEquals(1000, Target.number());
  }

  record Transformer(String target, UnaryOperator<byte[]> change) implements ClassFileTransformer {
    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
      return target.equals(name) ? change.apply(bytes) : null;
    }
  }

  static void retransformsFromTheLastingBytes() throws Exception {
    var once = new Transformer("Redefinitions$Late", bytes -> renumbered(bytes, number -> number + 1));
    var always = new Transformer("Redefinitions$Late", bytes -> renumbered(bytes, number -> number * 2));
    instrumentation.addTransformer(always, true);
    instrumentation.addTransformer(once, false);
    expectEquals(2002, Late.number());
    instrumentation.retransformClasses(Late.class);
    expectEquals(2002, Late.number());
    instrumentation.removeTransformer(always);
    instrumentation.retransformClasses(Late.class);
    expectEquals(1001, Late.number());
    instrumentation.removeTransformer(once);
  }

  static Path jarWith(String name, int number) throws IOException {
    Path path = Path.of(name + ".jar");
    try (var jar = new JarOutputStream(Files.newOutputStream(path))) {
      jar.putNextEntry(new JarEntry(name + ".class"));
      jar.write(FILES.build(ClassDesc.of(name), type -> type.withMethodBody(
          "number", MethodTypeDesc.of(CD_int), ClassFile.ACC_STATIC | ClassFile.ACC_PUBLIC,
          code -> code.loadConstant(number).ireturn())));
    }
    return path;
  }

  // As monitoring agents do it: a class of java.base comes to call one that the agent has put on the boot path.
  static void changesTheLibrary() throws Exception {
    instrumentation.appendToBootstrapClassLoaderSearch(new JarFile(jarWith("OnBootPath", 41).toFile()));
    var transformer = new Transformer("java/util/Stack", bytes -> transformed(bytes,
        ClassTransform.transformingMethodBodies(m -> m.methodName().equalsString("search"), (code, element) -> {
          if (element instanceof ReturnInstruction)
            code.invokestatic(ClassDesc.of("OnBootPath"), "number", MethodTypeDesc.of(CD_int)).iadd();
          code.with(element);
        })));
    Stack<String> stack = new Stack<>();
    instrumentation.addTransformer(transformer, true);
    instrumentation.retransformClasses(Stack.class, Object.class, String.class, Thread.class);
    expectEquals(40, stack.search("absent"));
    instrumentation.removeTransformer(transformer);
    instrumentation.retransformClasses(Stack.class);
    expectEquals(-1, stack.search("absent"));
  }

  static long metaspace() {
    return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("Metaspace"))
        .findFirst().orElseThrow().getUsage().getUsed();
  }

  static void reusesVersions() throws Exception {
    byte[][] versions = {version(1000), version(1001), version(1002)};
    metaspace();
    System.gc();
    long before = metaspace();
    for (int i = 0; i < 600; i++) {
      redefine(versions[i % 3]);
      expectEquals(1000 + i % 3, Target.number());
    }
    System.gc();
    expect(metaspace() - before < 300_000);
  }

  static void extendsPaths() throws Exception {
    instrumentation.appendToSystemClassLoaderSearch(new JarFile(jarWith("OnClassPath", 42).toFile()));
    Class<?> added = Class.forName("OnClassPath");
    expectEquals(42, added.getMethod("number").invoke(null));
    expect(List.of(instrumentation.getAllLoadedClasses()).containsAll(List.of(added, int[].class, String.class)));
    expect(List.of(instrumentation.getInitiatedClasses(added.getClassLoader())).contains(added));
    expectEquals(816L, instrumentation.getObjectSize(new long[100]));

    Module base = Object.class.getModule();
    expect(!base.isOpen("java.util", added.getModule()));
    instrumentation.redefineModule(base, Set.of(), Map.of(), Map.of("java.util", Set.of(added.getModule())),
                                   Set.of(), Map.of());
    expect(base.isOpen("java.util", added.getModule()));
  }
}
