import java.util.Objects;

/** The checks that self-checking programs inherit. A failure ends the program with an error. */
public abstract class Checks {
  public interface Action {
    void run() throws Throwable;
  }

  public static void expect(boolean condition) {
    if (!condition)
      throw new AssertionError("expected true");
  }

  public static void expectEquals(Object expected, Object actual) {
    if (!Objects.equals(expected, actual))
      throw new AssertionError("expected " + expected + ", got " + actual);
  }

  /** Returns what was thrown, which must be of exactly that class. */
  public static <T extends Throwable> T expectThrows(Class<T> type, Action action) {
    try {
      action.run();
    } catch (Throwable thrown) {
      if (thrown.getClass() == type)
        return type.cast(thrown);
      throw new AssertionError("expected " + type.getName(), thrown);
    }
    throw new AssertionError("expected " + type.getName() + ", but nothing was thrown");
  }

  public static void expectThrows(Class<? extends Throwable> type, String message, Action action) {
    expectEquals(message, expectThrows(type, action).getMessage());
  }
}
