import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.Label;
import java.lang.classfile.attribute.InnerClassInfo;
import java.lang.classfile.attribute.InnerClassesAttribute;
import java.lang.constant.MethodTypeDesc;
import java.util.Optional;

/** Shapes on which a careless algorithm would never finish, or would overflow the native stack. */
public class OutsizedClasses extends ClassForge {
  void latticeOfInterfaces() throws Throwable {
    addInterface("p.A0").addInterface("p.B0");
    for (int i = 1; i <= 60; i++) {
      Part parents = implementing("p.A" + (i - 1), "p.B" + (i - 1));
      addInterface("p.A" + i, parents).addInterface("p.B" + i, parents);
    }
    addClass("p.Base", OBJECT, type -> type.withField("f", CD_Object, ACC_STATIC));
    addClass("p.Leaf", "p.Base", implementing("p.A60"), runs(code -> code.getstatic(type("p.Leaf"), "f", CD_Object)));
    Checks.expectEquals(null, run("p.Leaf"));
  }

  void deepHierarchy() throws Throwable {
    final int depth = 1000;
    for (int i = 0; i < depth; i++) addClass("p.C" + i, i == 0 ? OBJECT : "p.C" + (i - 1));
    Throwable[] outcome = new Throwable[1];
    Thread shallow = new Thread(null,
        () -> outcome[0] = Checks.expectThrows(StackOverflowError.class, () -> loadClass("p.C" + (depth - 1))),
        "shallow", 200_000);
    shallow.start();
    shallow.join();
    Checks.expect(outcome[0] != null);

    for (int i = 0; i < depth; i++) loadClass("p.C" + i);
    Object deepest = loadClass("p.C" + (depth - 1)).getConstructor().newInstance();
    Checks.expect(loadClass("p.C" + depth / 2).isInstance(deepest));
  }

  void manyMembers() throws Throwable {
    final int count = 5000;
    addClass("p.Wide", OBJECT, type -> {
      for (int i = 0; i < count; i++) {
        int value = i;
        type.withField("f" + i, CD_int, ACC_STATIC);
        type.withMethodBody("m" + i, MTD_void, ACC_STATIC,
            code -> code.sipush(value).putstatic(type("p.Wide"), "f" + value, CD_int).return_());
      }
    });
    Object sum = runIn("p", code -> {
      code.iconst_0();
      for (int i = 0; i < count; i++)
        code.invokestatic(type("p.Wide"), "m" + i, MTD_void).getstatic(type("p.Wide"), "f" + i, CD_int).iadd();
      code.invokestatic(CD_String, "valueOf", MethodTypeDesc.of(CD_String, CD_int));
    });
    Checks.expectEquals(String.valueOf(count * (count - 1) / 2), sum);
    Checks.expectThrows(NoSuchMethodError.class,
        () -> runIn("p", code -> code.invokestatic(type("p.Wide"), "m", GIVES_OBJECT)));
  }

  // The innermost statement collects, so that the frame is analysed.
  Object runUnderHandlers(int count) throws Throwable {
    String name = "p.Nested" + count;
    return add(name, ClassFile.of(StackMapsOption.DROP_STACK_MAPS).build(type(name), type -> {
      type.withFlags(ACC_PUBLIC).withVersion(49, 0);
      runs(code -> {
        Label[] starts = new Label[count];
        Label handler = code.newLabel();
        for (int i = 0; i < count; i++) starts[i] = code.nop().newBoundLabel();
        code.invokestatic(type("java.lang.System"), "gc", MTD_void);
        for (int i = count; i-- > 0;) code.exceptionCatch(starts[i], code.nop().newBoundLabel(), handler, type("java.lang.Exception"));
        code.ldc("done").areturn().labelBinding(handler);
      }).accept(type);
    })).run(name);
  }

  void nestedHandlers() throws Throwable {
    Checks.expectEquals("done", runUnderHandlers(2000));
    Throwable refusal = Checks.expectThrows(VerifyError.class, () -> runUnderHandlers(30_000));
    Checks.expect(refusal.getMessage().contains("too complex"));
  }

  void classesWithinEachOther() throws Throwable {
    Part table = type -> type.with(InnerClassesAttribute.of(
        InnerClassInfo.of(type("p.Yin"), Optional.of(type("p.Yang")), Optional.of("Yin"), ACC_STATIC),
        InnerClassInfo.of(type("p.Yang"), Optional.of(type("p.Yin")), Optional.of("Yang"), ACC_STATIC)));
    addClass("p.Yin", OBJECT, table).addClass("p.Yang", OBJECT, table);
    Checks.expectEquals("p.Yin", loadClass("p.Yin").getCanonicalName());

    Part chain = type -> type.with(InnerClassesAttribute.of(
        InnerClassInfo.of(type("p.In"), Optional.of(type("p.Outside")), Optional.of("In"), ACC_STATIC)));
    addClass("p.In", OBJECT, chain).addClass("p.Outside", OBJECT, chain);
    Checks.expectEquals("p.Outside.In", loadClass("p.In").getCanonicalName());
  }

  public static void main(String[] args) throws Throwable {
    new OutsizedClasses().classesWithinEachOther();
    new OutsizedClasses().manyMembers();
    new OutsizedClasses().deepHierarchy();
    new OutsizedClasses().nestedHandlers();
    new OutsizedClasses().latticeOfInterfaces();
  }
}
