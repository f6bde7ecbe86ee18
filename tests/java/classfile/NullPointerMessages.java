// RUN:
import java.util.List;

/** What a NullPointerException says was null. */
public class NullPointerMessages extends Checks {
  static NullPointerMessages shared;
  static int[] indices = {0};
  NullPointerMessages next;
  long count;
  Object[][] grid = new Object[1][];

  static String nothing(Object a, String[] b, StringBuilder c, List<String> d) {
    return null;
  }

  static int parameter(long skipped, String text) {
    return text.length();
  }

  static int reassigned(String text) {
    text = null;
    return text.length();
  }

  static void walk(NullPointerMessages node) {
    while (true) node = node.next;
  }

  static void assignedLaterInLoop(NullPointerMessages node) {
    for (int i = 0; i < 2; i++) {
      node.count = i;
      node = node.next;
    }
  }

  static int either(boolean first, String a, String b) {
    return (first ? a : b).length();
  }

  static int inHandler(String text) {
    try {
      throw new IllegalStateException();
    } catch (IllegalStateException e) {
      return text.length();
    }
  }

  void field() {
    next.count++;
  }

  Object element(int row) {
    return grid[indices[row]][1];
  }

  Object computedElement(int row) {
    return grid[row - 1][1];
  }

  long deep() {
    return next.next.next.next.next.next.next.count;
  }

  static void expect(String message, Action action) {
    expectThrows(NullPointerException.class, message, action);
  }

  static NullPointerMessages chain(int length) {
    NullPointerMessages first = new NullPointerMessages();
    if (length > 1) first.next = chain(length - 1);
    return first;
  }

  public static void main(String[] args) {
    String length = "Cannot invoke \"String.length()\"";
    expect(length + " because \"text\" is null", () -> parameter(0, null));
    expect(length + " because \"text\" is null", () -> reassigned(""));
    expect(length, () -> either(true, null, ""));
    expect(length + " because \"text\" is null", () -> inHandler(null));
    expect(length + " because the return value of \"NullPointerMessages.nothing(Object, String[], "
        + "StringBuilder, java.util.List)\" is null", () -> nothing(null, null, null, null).length());
    expect("Cannot read field \"next\" because \"node\" is null", () -> walk(null));
    expect("Cannot assign field \"count\" because \"node\" is null", () -> assignedLaterInLoop(null));
    expect("Cannot read field \"count\" because \"this.next\" is null", () -> chain(1).field());
    expect("Cannot read field \"count\" because \"next.next.next.next.next\" is null", () -> chain(7).deep());
    expect("Cannot load from object array because \"this.grid[NullPointerMessages.indices[row]]\" is null",
        () -> chain(1).element(0));
    expect("Cannot load from object array because \"this.grid[...]\" is null", () -> chain(1).computedElement(1));
    expect("Cannot store to byte/boolean array because \"null\" is null", () -> ((byte[]) null)[0] = 1);
    expect("Cannot enter synchronized block because \"NullPointerMessages.shared\" is null", () -> {
      synchronized (shared) {
        indices = null;
      }
    });
    expect("Cannot throw exception because \"null\" is null", () -> {
      throw null;
    });
    expect(length + " because \"<array>[0]\" is null", () -> (new String[1])[0].length());
    expect(null, () -> {
      throw new NullPointerException();
    });
  }
}
