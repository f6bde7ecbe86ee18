// RUN:
// RUN: -Xcomp

import static java.lang.classfile.ClassFile.*;

/** Which method a call runs: JVMS 5.4.5 and 5.4.6. */
public class Selection extends ClassForge {
  Object callVirtual(String from, String receiver, String named) throws Throwable {
    return runIn(from, code -> construct(code, receiver).invokevirtual(type(named), "m", GIVES_OBJECT));
  }

  Object callInterface(String receiver, String named) throws Throwable {
    return runIn("p", code -> construct(code, receiver).invokeinterface(type(named), "m", GIVES_OBJECT));
  }

  void packagePrivateMethods() throws Throwable {
    addClass("p.A", OBJECT, methodM(0, "A"));
    addClass("q.B", "p.A", methodM(ACC_PUBLIC, "B"));
    addClass("p.C", "q.B", methodM(ACC_PUBLIC, "C"));
    addClass("r.D", "p.C", methodM(ACC_PUBLIC, "D"));
    Checks.expectEquals("A", callVirtual("p", "q.B", "p.A"));
    Checks.expectEquals("C", callVirtual("p", "p.C", "p.A"));
    Checks.expectEquals("C", callVirtual("p", "p.C", "q.B"));
    Checks.expectEquals("D", callVirtual("p", "r.D", "p.A")); // Through C, which opened it.

    ClassForge other = new ClassForge(this).addClass("p.Alien", "p.A", methodM(ACC_PUBLIC, "alien"));
    addClass("p.Asker", OBJECT,
        type -> type.withMethodBody("ask", GIVES_OBJECT.insertParameterTypes(0, type("p.A")),
            ACC_PUBLIC | ACC_STATIC, code -> code.aload(0).invokevirtual(type("p.A"), "m", GIVES_OBJECT).areturn()));
    Object alien = other.loadClass("p.Alien").getConstructor().newInstance();
    Checks.expectEquals("A", loadClass("p.Asker").getMethod("ask", loadClass("p.A")).invoke(null, alien));
  }

  void methodsThatDoNotOverride() throws Throwable {
    addClass("p.Base", OBJECT, methodM(ACC_PUBLIC, "base"));
    addClass("p.Private", "p.Base", methodM(ACC_PRIVATE, "private"));
    addClass("p.Static", "p.Base", methodM(ACC_PUBLIC | ACC_STATIC, "static"));
    Checks.expectEquals("base", callVirtual("p", "p.Private", "p.Base"));
    Checks.expectEquals("base", callVirtual("p", "p.Static", "p.Base"));
    Checks.expectThrows(IncompatibleClassChangeError.class, () -> callVirtual("p", "p.Static", "p.Static"));

    addClass("p.Final", OBJECT, methodM(ACC_FINAL, "final"));
    addClass("p.Near", "p.Final", methodM(0, "near"));
    addClass("q.Far", "p.Final", methodM(ACC_PUBLIC, "far"));
    Checks.expectThrows(IncompatibleClassChangeError.class, () -> loadClass("p.Near"));
    Checks.expectEquals("final", callVirtual("p", "q.Far", "p.Final"));
  }

  void defaultMethods() throws Throwable {
    addInterface("p.Left", methodM(ACC_PUBLIC, "left"));
    addInterface("p.Right", methodM(ACC_PUBLIC, "right"));
    addInterface("p.Refined", implementing("p.Left"), methodM(ACC_PUBLIC, "refined"));
    addInterface("p.Withdrawn", implementing("p.Left"), abstractM());
    addInterface("p.Plain", abstractM());

    addClass("p.Lefty", OBJECT, implementing("p.Left"));
    addClass("p.Newer", "p.Lefty", implementing("p.Refined"));
    addClass("p.Mixed", OBJECT, implementing("p.Plain", "p.Left"));
    Checks.expectEquals("left", callVirtual("p", "p.Lefty", "p.Lefty"));
    Checks.expectEquals("refined", callVirtual("p", "p.Newer", "p.Lefty"));
    Checks.expectEquals("refined", callInterface("p.Newer", "p.Left"));
    Checks.expectEquals("left", callInterface("p.Mixed", "p.Plain"));

    addClass("p.Torn", "p.Lefty", implementing("p.Right"));
    addClass("p.Settled", "p.Torn", methodM(ACC_PUBLIC, "settled"));
    addClass("p.Empty", "p.Lefty", implementing("p.Withdrawn"));
    Checks.expectThrows(IncompatibleClassChangeError.class, () -> callVirtual("p", "p.Torn", "p.Lefty"));
    Checks.expectEquals("settled", callInterface("p.Settled", "p.Right"));
    Checks.expectThrows(AbstractMethodError.class, () -> callInterface("p.Empty", "p.Left"));

    addClass("p.Shy", OBJECT, implementing("p.Left"), methodM(0, "shy"));
    Checks.expectThrows(IllegalAccessError.class, () -> callInterface("p.Shy", "p.Left"));
    Checks.expectThrows(IncompatibleClassChangeError.class, () -> callInterface("p.Lefty", "p.Right"));
  }

  void superCallsStartAtTheDirectSuperclass() throws Throwable {
    addClass("p.Top", OBJECT, methodM(ACC_PUBLIC, "top"));
    addClass("p.Middle", "p.Top", methodM(ACC_PUBLIC, "middle"));
    addClass("p.Bottom", "p.Middle", methodM(ACC_PUBLIC, "bottom"),
        runs(code -> construct(code, "p.Bottom").invokespecial(type("p.Top"), "m", GIVES_OBJECT)));
    Checks.expectEquals("middle", run("p.Bottom"));
  }

  public static void main(String[] args) throws Throwable {
    new Selection().packagePrivateMethods();
    new Selection().methodsThatDoNotOverride();
    new Selection().defaultMethods();
    new Selection().superCallsStartAtTheDirectSuperclass();
  }
}
