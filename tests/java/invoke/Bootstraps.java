// RUN:
// RUN: -XX:CollectAtAllocation=101
import static java.lang.constant.ConstantDescs.CD_CallSite;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_byte;
import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_int;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.function.Consumer;

/** Dynamic constants and call sites that javac never emits. */
public class Bootstraps extends Checks {
  static final ClassDesc SELF = ClassDesc.of("Bootstraps");
  static final MethodTypeDesc GETTER = MethodTypeDesc.of(CD_Object);
  static final DirectMethodHandleDesc CONSTANT =
      ConstantDescs.ofConstantBootstrap(SELF, "constant", CD_Object, CD_Object.arrayType());
  static final DirectMethodHandleDesc SITE =
      ConstantDescs.ofCallsiteBootstrap(SELF, "site", CD_CallSite, CD_Object.arrayType());

  static int calls;

  static Object constant(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) {
    calls++;
    return switch (name) {
      case "byte" -> (byte) -2;
      case "ints" -> new int[] {1, 2};
      case "null" -> null;
      case "fail" -> throw new IllegalStateException();
      default -> Arrays.deepToString(arguments);
    };
  }

  static CallSite site(MethodHandles.Lookup lookup, String name, MethodType type, Object... arguments) {
    return new ConstantCallSite(MethodHandles.constant(Object.class, ++calls));
  }

  static ConstantDesc dynamic(String name, ClassDesc type, ConstantDesc... arguments) {
    return DynamicConstantDesc.ofNamed(CONSTANT, name, type, arguments);
  }

  static byte[] assemble(Consumer<CodeBuilder> body) {
    return ClassFile.of()
        .build(
            ClassDesc.of("Generated"),
            type -> type.withMethodBody("get", GETTER, ClassFile.ACC_STATIC, body.andThen(CodeBuilder::areturn)));
  }

  static MethodHandle define(byte[] bytes) throws ReflectiveOperationException {
    MethodHandles.Lookup hidden = MethodHandles.lookup().defineHiddenClass(bytes, true);
    return hidden.findStatic(hidden.lookupClass(), "get", MethodType.methodType(Object.class));
  }

  static MethodHandle loader(ConstantDesc constant) throws ReflectiveOperationException {
    return define(assemble(code -> code.ldc(constant)));
  }

  static Object echo(ConstantDesc... arguments) throws Throwable {
    return loader(dynamic("echo", CD_String, arguments)).invoke();
  }

  public static void main(String[] args) throws Throwable {
    expectEquals("[]", echo());
    expectEquals("[1, 2, 3.0, 4.0, five, int, ()Object]", echo(1, 2L, 3f, 4d, "five", CD_int, GETTER));
    expectEquals("[-2, -2.0]", echo(dynamic("byte", CD_byte), dynamic("byte", CD_double)));
    expectEquals("[[1, 2]]", echo(dynamic("ints", CD_int.arrayType())));
    expectEquals("[null, 1]", echo(dynamic("null", CD_Object), 1));

    calls = 0;
    MethodHandle nothing = loader(dynamic("null", CD_Object));
    MethodHandle failing = loader(dynamic("fail", CD_Object));
    for (int i = 0; i < 2; i++) {
      expectEquals(null, nothing.invoke());
      expectThrows(BootstrapMethodError.class, () -> failing.invoke());
    }
    expectEquals(2, calls);

    calls = 0;
    DynamicCallSiteDesc site = DynamicCallSiteDesc.of(SITE, GETTER);
    MethodHandle twoSites = define(assemble(code -> code.invokedynamic(site).pop().invokedynamic(site)));
    expectEquals(2, twoSites.invoke());
    expectEquals(2, twoSites.invoke());

    expectThrows(NoClassDefFoundError.class, () -> loader(MethodTypeDesc.of(ClassDesc.of("Absent"))).invoke());
    expectThrows(StackOverflowError.class, () -> define(constantThatNeedsItself()).invoke());
  }

  /** The last two bytes of the file are the constant's only static argument. */
  static byte[] constantThatNeedsItself() {
    ConstantDesc constant = dynamic("echo", CD_String, 1);
    int[] index = new int[1];
    byte[] bytes = assemble(code -> index[0] = code.ldc(constant).constantPool().loadableConstantEntry(constant).index());
    bytes[bytes.length - 1] = (byte) index[0];
    return bytes;
  }
}
