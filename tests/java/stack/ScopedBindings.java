// RUN: --add-opens=java.base/java.lang=ALL-UNNAMED
import java.lang.reflect.Method;

/** A thread that has lost its cached scoped values finds the innermost bindings on its stack. */
public class ScopedBindings extends Checks {
  static final ScopedValue<Integer> LEVEL = ScopedValue.newInstance();

  public static void main(String[] args) throws Exception {
    Method cached = Thread.class.getDeclaredMethod("scopedValueBindings");
    Method searched = Thread.class.getDeclaredMethod("findScopedValueBindings");
    cached.setAccessible(true);
    searched.setAccessible(true);
    ScopedValue.CallableOp<Boolean, Exception> agree = () -> cached.invoke(null) == searched.invoke(null);

    expectEquals(null, searched.invoke(null));
    for (int i = 0; i < 20_000; i++) {
      expect(ScopedValue.where(LEVEL, 1).call(() -> ScopedValue.where(LEVEL, 2).call(agree) && agree.call()));
    }
  }
}
