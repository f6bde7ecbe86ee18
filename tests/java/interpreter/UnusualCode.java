// RUN: -Xint
// RUN: -Xcomp
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.function.Consumer;

/** Valid code that javac does not write. */
public class UnusualCode extends Checks {
  static final ClassDesc MADE = ClassDesc.of("Made");
  static final int STATIC = ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC;
  static final Object FIRST = new Object();
  static final Object SECOND = new Object();

  /** Runs `body` with FIRST and SECOND in its first two locals. Its result is seen as an int. */
  static int run(ClassDesc result, Consumer<CodeBuilder> body) throws Throwable {
    MethodTypeDesc type = MethodTypeDesc.of(result, CD_Object, CD_Object);
    byte[] bytes = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(MADE, made -> made
        .withVersion(ClassFile.JAVA_5_VERSION, 0)
        .withField("flag", CD_boolean, STATIC)
        .withMethodBody("body", type, STATIC, body)
        .withMethodBody("call", type.changeReturnType(CD_int), STATIC,
            code -> code.aload(0).aload(1).invokestatic(MADE, "body", type).ireturn()));
    Class<?> made = new ClassLoader() {
      final Class<?> defined = defineClass("Made", bytes, 0, bytes.length);
    }.defined;
    try {
      return (int) made.getMethod("call", Object.class, Object.class).invoke(null, FIRST, SECOND);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  static int run(Consumer<CodeBuilder> body) throws Throwable { return run(CD_int, body); }

  /** Shuffles the stack 1 2 3 4, and expects the digits of `expected`. */
  static void shuffle(Opcode opcode, int expected) throws Throwable {
    expectEquals(expected, run(code -> {
      code.iconst_1().iconst_2().iconst_3().iconst_4().nop().with(StackInstruction.of(opcode));
      for (int weight = 10; weight <= expected; weight *= 10) code.swap().loadConstant(weight).imul().iadd();
      code.ireturn();
    }));
  }

  static void shuffles() throws Throwable {
    shuffle(Opcode.POP, 123);
    shuffle(Opcode.POP2, 12);
    shuffle(Opcode.DUP, 12344);
    shuffle(Opcode.DUP_X1, 12434);
    shuffle(Opcode.DUP_X2, 14234);
    shuffle(Opcode.DUP2, 123434);
    shuffle(Opcode.DUP2_X1, 134234);
    shuffle(Opcode.DUP2_X2, 341234);
    shuffle(Opcode.SWAP, 1243);
  }

  static void localsInEveryForm() throws Throwable {
    for (int slot : new int[] {0, 1, 2, 3, 4, 255, 256, 30_000}) {
      expectEquals(7 - 200 + 3 + 5, run(code -> {
        code.bipush(7).istore(slot).iinc(slot, -200).iload(slot);
        code.i2l().lstore(slot).lload(slot).l2f().fstore(slot).fload(slot).f2d().dstore(slot).dload(slot).d2i();
        code.iconst_3().newarray(TypeKind.INT).astore(slot).aload(slot).arraylength().iadd();
        code.iconst_5().iadd().ireturn();
      }));
    }
  }

  static void narrowing() throws Throwable {
    Consumer<CodeBuilder> wide = code -> code.loadConstant(0x1_8082).ireturn();
    expectEquals(0, run(CD_boolean, wide));
    expectEquals(-0x7e, run(CD_byte, wide));
    expectEquals(0x8082, run(CD_char, wide));
    expectEquals(-0x7f7e, run(CD_short, wide));
    expectEquals(1, run(code -> code
        .iconst_3().putstatic(MADE, "flag", CD_boolean).getstatic(MADE, "flag", CD_boolean).ireturn()));
    expectEquals(0, run(code -> code
        .iconst_1().newarray(TypeKind.BOOLEAN).dup().iconst_0().iconst_2().bastore()
        .iconst_0().baload().ireturn()));
  }

  static void branches() throws Throwable {
    // A loop that runs with an operand beneath it, and closes with a wide jump.
    expectEquals(100_005, run(code -> {
      Label done = code.newLabel();
      Label loop = code.iconst_5().iconst_0().istore(2).newBoundLabel();
      code.iload(2).loadConstant(100_000).if_icmpeq(done).iconst_1().iadd().iinc(2, 1).goto_w(loop);
      code.labelBinding(done).ireturn();
    }));

    // Switches at each alignment, one of them empty, and one that jumps back.
    for (int padding = 0; padding < 4; padding++) {
      int nops = padding;
      expectEquals(2, run(code -> {
        Label start = code.newLabel();
        Label done = code.newLabel();
        code.iconst_0().istore(2);
        for (int n = 0; n < nops; n++) code.nop();
        code.iconst_0().lookupswitch(start, List.of()).labelBinding(start).iinc(2, 1);
        for (int n = 0; n < nops; n++) code.nop();
        code.iload(2).tableswitch(1, 1, done, List.of(SwitchCase.of(1, start)));
        code.labelBinding(done).iload(2).ireturn();
      }));
    }

    expectEquals(2, run(code -> {
      Label subroutine = code.newLabel();
      code.iconst_0().istore(2).with(JsrInstruction.of(subroutine));
      code.with(JsrInstruction.of(Opcode.JSR_W, subroutine)).iload(2).ireturn();
      code.labelBinding(subroutine).astore(3).iinc(2, 1).with(RetInstruction.of(3));
    }));
  }

  static void locks() throws Throwable {
    expectEquals(1, run(code -> code
        .aload(0).monitorenter().aload(1).monitorenter().aload(0).monitorexit().aload(1).monitorexit()
        .iconst_1().ireturn()));

    Class<IllegalMonitorStateException> unbalanced = IllegalMonitorStateException.class;
    expectThrows(unbalanced, () -> run(code -> code.aload(0).monitorenter().iconst_1().ireturn()));
    expectThrows(unbalanced, () -> run(code -> code.aload(0).monitorenter().aconst_null().athrow()));
    synchronized (SECOND) {
      expectThrows(unbalanced, () -> run(code -> code.aload(1).monitorexit().iconst_1().ireturn()));
      expect(Thread.holdsLock(SECOND));
    }
    expect(!Thread.holdsLock(FIRST) && !Thread.holdsLock(SECOND));
  }

  static void linkage() throws Throwable {
    ClassDesc absent = ClassDesc.of("Absent");
    expectEquals(0, run(code -> code.aconst_null().checkcast(absent).instanceOf(absent).ireturn()));
    expectThrows(NoClassDefFoundError.class, () -> run(code -> code.aload(0).instanceOf(absent).ireturn()));
    expectThrows(
        IncompatibleClassChangeError.class,
        "Class java.lang.Object does not implement the requested interface java.util.List",
        () -> run(code -> code.aload(0).invokeinterface(CD_List, "size", MethodTypeDesc.of(CD_int)).ireturn()));
  }

  public static void main(String[] args) throws Throwable {
    shuffles();
    localsInEveryForm();
    narrowing();
    branches();
    locks();
    linkage();
  }
}
