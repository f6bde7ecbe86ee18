// RUN: -XX:+UseSerialGC -XX:CollectAtAllocation=7
// RUN: -XX:+UseParallelGC -XX:ParallelGCThreads=2 -XX:CollectAtAllocation=499 -XX:+VerifyHeap
// RUN: -XX:+UseConcMarkSweepGC -XX:CollectAtAllocation=499 -XX:+VerifyHeap
// RUN: -XX:+UseG1GC -XX:CollectAtAllocation=499 -XX:+VerifyHeap

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.List;

/** Runs the parts of the VM that hold references in C++ while objects move at nearly every chance. */
public class StaleReferences extends Checks {
  record Pair(String name, long value) {}

  public static void main(String[] args) throws Throwable {
    expectEquals("Pair[name=a, value=1]", new Pair("a", 1).toString());
    expectEquals(3, ((String[][][]) Array.newInstance(String.class, 2, 3, 4))[1].length);
    expectEquals("b", Pair.class.getDeclaredMethod("name").invoke(new Pair("b", 2)));
    expectEquals(List.of("x!"), List.of("x").stream().map(text -> text + "!").toList());
    MethodType type = MethodType.methodType(String.class, String.class);
    expectEquals("cd",
        (String) MethodHandles.lookup().findVirtual(String.class, "concat", type).invokeExact("c", "d"));
    expect(new String("interned").intern() == "interned");
    Throwable thrown = expectThrows(ArithmeticException.class, () -> System.out.println(1 / args.length));
    expectEquals("StaleReferences", thrown.getStackTrace()[0].getClassName());
  }
}
