/** Allocation and collection: short-lived trees beside one that stays. */
public class Trees implements Benchmark {
  record Node(Node left, Node right) {
    static Node grow(int depth) {
      return depth == 0 ? null : new Node(grow(depth - 1), grow(depth - 1));
    }

    int size() {
      return left == null ? 1 : 1 + left.size() + right.size();
    }
  }

  private final Node lasting = Node.grow(19);

  @Override
  public long round() {
    long nodes = lasting.size();
    for (int i = 0; i < 200; i++) nodes += Node.grow(10 + i % 7).size();
    return nodes;
  }
}
