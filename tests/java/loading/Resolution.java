import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.attribute.NestHostAttribute;
import java.lang.classfile.attribute.NestMembersAttribute;
import java.lang.classfile.attribute.PermittedSubclassesAttribute;
import java.lang.constant.MethodTypeDesc;
import java.util.Collections;

/** Deriving classes and resolving references: JVMS 5.3 and 5.4.3 to 5.4.4. */
public class Resolution extends ClassForge {
  Object callStatic(String from, String holder) throws Throwable {
    return runIn(from, code -> code.invokestatic(type(holder), "m", GIVES_OBJECT));
  }

  void failuresRepeat() throws Throwable {
    addClass("p.User", OBJECT, runs(code -> code.ldc(type("p.Late"))));
    Checks.expectThrows(NoClassDefFoundError.class, "p/Late", () -> run("p.User"));
    addClass("p.Late", OBJECT);
    Throwable again = Checks.expectThrows(NoClassDefFoundError.class, () -> run("p.User"));
    Checks.expectEquals("p/Late", again.getMessage());
    Checks.expectEquals(ClassNotFoundException.class, again.getCause().getClass());
    Checks.expectEquals(1, Collections.frequency(requests, "p.Late"));
    Object late = runIn("p", code -> code.ldc(type("p.Late")));
    Checks.expectEquals(loadClass("p.Late"), late);
  }

  void missingMembers() {
    addClass("p.Holder", OBJECT, type -> type.withField("f", CD_Object, ACC_PUBLIC));
    addInterface("p.Face", methodM(ACC_PUBLIC | ACC_STATIC, "face"));
    addClass("p.Heir", OBJECT, implementing("p.Face"));
    Checks.expectThrows(NoSuchMethodError.class, "'java.lang.Object p.Heir.m()'", () -> callStatic("p", "p.Heir"));
    Checks.expectThrows(IncompatibleClassChangeError.class, () -> callStatic("p", "p.Face"));
    Checks.expectThrows(NoSuchFieldError.class, () -> runIn("p", code -> code.getstatic(type("p.Holder"), "f", CD_String)));
    Checks.expectThrows(IncompatibleClassChangeError.class, "Expected static field p.Holder.f",
        () -> runIn("p", code -> code.getstatic(type("p.Holder"), "f", CD_Object)));
    Checks.expectThrows(InstantiationError.class, "p.Face", () -> runIn("p", code -> construct(code, "p.Face")));
  }

  void access() throws Throwable {
    addClass("p.Closed", OBJECT, flags(0), methodM(ACC_PUBLIC | ACC_STATIC, "closed"));
    addClass("p.Guarded", OBJECT, methodM(ACC_PROTECTED | ACC_STATIC, "guarded"));
    addClass("q.Heir", "p.Guarded", runs(code -> code.invokestatic(type("p.Guarded"), "m", GIVES_OBJECT)));
    Checks.expectEquals("closed", callStatic("p", "p.Closed"));
    Checks.expectEquals("guarded", run("q.Heir"));
    Checks.expectThrows(IllegalAccessError.class, () -> callStatic("q", "p.Closed"));
    Checks.expectThrows(IllegalAccessError.class, () -> callStatic("q", "p.Guarded"));
    Checks.expectThrows(IllegalAccessError.class, () -> runIn("q", code -> code.ldc(type("p.Closed").arrayType())));
    Checks.expectThrows(IllegalAccessError.class, () -> addClass("q.Thief", "p.Closed").loadClass("q.Thief"));
    Checks.expectThrows(IllegalAccessError.class, () -> new ClassForge(this).runIn("p", code -> code.ldc(type("p.Closed"))));
    Throwable unexported =
        Checks.expectThrows(IllegalAccessError.class, () -> runIn("p", code -> code.ldc(type("jdk.internal.misc.VM"))));
    Checks.expect(unexported.getMessage().contains("module java.base does not export jdk.internal.misc"));
  }

  void nests() throws Throwable {
    addClass("p.Host", OBJECT, methodM(ACC_PRIVATE | ACC_STATIC, "secret"),
        type -> type.with(NestMembersAttribute.ofSymbols(type("p.Member"), type("q.Stranger"), type("p.Lost"))));
    Part asks = runs(code -> code.invokestatic(type("p.Host"), "m", GIVES_OBJECT));
    Part claims = type -> type.with(NestHostAttribute.of(type("p.Host")));
    addClass("p.Member", OBJECT, claims, asks);
    addClass("p.Unlisted", OBJECT, claims, asks);
    addClass("q.Stranger", OBJECT, claims, asks);
    addClass("p.Lost", OBJECT, type -> type.with(NestHostAttribute.of(type("p.Missing"))), asks);
    Checks.expectEquals("secret", run("p.Member"));
    for (String name : new String[] {"p.Unlisted", "q.Stranger", "p.Lost"}) {
      Checks.expectThrows(IllegalAccessError.class, () -> run(name));
      Checks.expectEquals(loadClass(name), loadClass(name).getNestHost());
    }
  }

  void supertypes() throws Throwable {
    addClass("p.Sealed", OBJECT,
        type -> type.with(PermittedSubclassesAttribute.ofSymbols(type("p.Permitted"), type("q.Hidden"))));
    addClass("p.Permitted", "p.Sealed").loadClass("p.Permitted");
    addClass("p.Unlisted", "p.Sealed");
    addClass("q.Hidden", "p.Sealed", flags(0));
    addClass("p.OfFinal", "java.lang.String");
    addClass("p.OfInterface", "java.lang.Runnable");
    addClass("p.ImplementsClass", OBJECT, implementing("java.lang.Number"));
    for (String name : new String[] {"p.Unlisted", "q.Hidden", "p.OfFinal", "p.OfInterface", "p.ImplementsClass"})
      Checks.expectThrows(IncompatibleClassChangeError.class, () -> loadClass(name));
    ClassForge otherModule = new ClassForge(this).addClass("p.Permitted", "p.Sealed");
    Checks.expectThrows(IncompatibleClassChangeError.class, () -> otherModule.loadClass("p.Permitted"));

    addClass("p.Hen", "p.Egg").addClass("p.Egg", "p.Hen");
    Checks.expectThrows(ClassCircularityError.class, () -> loadClass("p.Hen"));
    Checks.expectThrows(SecurityException.class, () -> addClass("java.lang.Mine", OBJECT).loadClass("java.lang.Mine"));
  }

  void loaderConstraints() throws Throwable {
    MethodTypeDesc givesToken = MethodTypeDesc.of(type("p.Token"));
    Part gives = type -> type.withMethodBody("give", givesToken, ACC_PUBLIC, code -> code.aconst_null().areturn());
    Part takes = runs(code -> construct(code, "p.Giver").invokevirtual(type("p.Giver"), "give", givesToken));
    addClass("p.Giver", OBJECT, gives).addClass("p.Token", OBJECT);

    // The constraint is made while neither has a Token. Whichever loads one second breaks it.
    ClassForge early = new ClassForge(this).addClass("p.Token", OBJECT).addClass("p.Taker", OBJECT, takes);
    Checks.expectEquals(null, early.run("p.Taker"));
    loadClass("p.Token");
    Checks.expectThrows(LinkageError.class, () -> early.loadClass("p.Token"));

    ClassForge late = new ClassForge(this).addClass("p.Token", OBJECT).addClass("p.Taker", OBJECT, takes);
    late.addClass("p.Overrider", "p.Giver", gives).loadClass("p.Token");
    Checks.expectThrows(LinkageError.class, () -> late.run("p.Taker"));
    Checks.expectThrows(LinkageError.class, () -> Class.forName("p.Overrider", true, late));
    Checks.expectEquals(null, new ClassForge(this).addClass("p.Taker", OBJECT, takes).run("p.Taker"));
  }

  public static void main(String[] args) throws Throwable {
    new Resolution().failuresRepeat();
    new Resolution().missingMembers();
    new Resolution().access();
    new Resolution().nests();
    new Resolution().supertypes();
    new Resolution().loaderConstraints();
  }
}
