// RUN: -Xint -XX:+CollectAtEverySafepoint
// STDOUT: [a, b]
import java.util.List;

/** The launcher, class loading, resolution and throwing hold no stale reference across any poll. */
public class CollectAtEveryPoll extends Checks {
  public static void main(String[] arguments) {
    try {
      ((String) (Object) new int[2][3]).length();
      throw new AssertionError("no exception");
    } catch (ClassCastException expected) {
      expect(expected.getMessage().startsWith("class [[I cannot be cast"));
    }
    System.out.println(List.of("a", "b"));
  }
}
