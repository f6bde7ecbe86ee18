// RUN:
// RUN: -XX:CollectAtAllocation=101
import static java.lang.StackWalker.Option.DROP_METHOD_INFO;
import static java.lang.StackWalker.Option.RETAIN_CLASS_REFERENCE;
import static java.lang.StackWalker.Option.SHOW_HIDDEN_FRAMES;

import java.lang.StackWalker.StackFrame;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** StackWalker, across batches and with each option. */
public class Walks extends Checks {
  static final StackWalker WALKER = StackWalker.getInstance(RETAIN_CLASS_REFERENCE);

  static class Callee {
    static Class<?> caller() {
      return WALKER.getCallerClass();
    }
  }

  static List<StackFrame> walk(StackWalker walker, int depth) {
    return depth == 0 ? walker.walk(Stream::toList) : walk(walker, depth - 1);
  }

  static List<StackFrame> walkThroughLambda(StackWalker walker) {
    Supplier<List<StackFrame>> lambda = () -> walk(walker, 0);
    return lambda.get();
  }

  public static void main(String[] args) throws Exception {
    int base = walk(WALKER, 0).size();
    for (int depth : new int[] {1, 4, 5, 6, 7, 20, 21, 22, 1500}) {
      List<StackFrame> frames = walk(WALKER, depth);
      expectEquals(base + depth, frames.size());
      expectEquals("walk", frames.get(depth).getMethodName());
      expectEquals("main", frames.get(depth + 1).getMethodName());
    }

    StackFrame top = walk(WALKER, 0).getFirst();
    expectEquals("(Ljava/lang/StackWalker;I)Ljava/util/List;", top.getDescriptor());
    expectEquals(Walks.class, top.getDeclaringClass());
    expectEquals("Walks.java", top.getFileName());
    expect(top.getByteCodeIndex() > 0 && top.getLineNumber() > 0 && !top.isNativeMethod());
    expectEquals("Walks", walk(StackWalker.getInstance(DROP_METHOD_INFO), 0).getFirst().getClassName());

    expectEquals("walkThroughLambda", walkThroughLambda(WALKER).get(2).getMethodName());
    expectEquals(
        "get", walkThroughLambda(StackWalker.getInstance(SHOW_HIDDEN_FRAMES)).get(2).getMethodName());

    expectEquals(Walks.class, Callee.caller());
    expectEquals(Walks.class, Callee.class.getDeclaredMethod("caller").invoke(null));
  }
}
