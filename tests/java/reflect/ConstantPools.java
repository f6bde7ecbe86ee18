// RUN: --add-opens=java.base/java.lang=ALL-UNNAMED --add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The library's view of a constant pool gives each entry by its own kind, and refuses the other kinds. */
public class ConstantPools extends Checks {
  static class Sample { static String text = "a constant"; }

  static Object pool;

  static Set<Object> all(String getter) throws Exception {
    Set<Object> found = new HashSet<>();
    int size = (int) pool.getClass().getMethod("getSize").invoke(pool);
    for (int index = -1; index <= size; index++) {
      try {
        Object entry = pool.getClass().getMethod(getter, int.class).invoke(pool, index);
        found.add(entry instanceof String[] parts ? List.of(parts) : entry);
      } catch (InvocationTargetException refused) {
        expectEquals(IllegalArgumentException.class, refused.getCause().getClass());
      }
    }
    return found;
  }

  public static void main(String[] args) throws Exception {
    Method getPool = Class.class.getDeclaredMethod("getConstantPool");
    getPool.setAccessible(true);
    pool = getPool.invoke(Sample.class);

    expectEquals(Set.of(Sample.text), all("getStringAt"));
    expectEquals(Set.of(), all("getLongAt"));
    expectEquals(Set.of(Object.class, Sample.class, ConstantPools.class), all("getClassAt"));
    expectEquals(Set.of(Sample.class.getDeclaredField("text")), all("getFieldAt"));
    expectEquals(Set.of(Object.class.getConstructor()), all("getMethodAtIfLoaded"));
    expect(all("getMemberRefInfoAt").contains(List.of("java/lang/Object", "<init>", "()V")));
    expect(all("getNameAndTypeRefInfoAt").contains(List.of("text", "Ljava/lang/String;")));
  }
}
