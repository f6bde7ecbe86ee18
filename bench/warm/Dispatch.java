import java.util.Random;

/** Interface calls with many receivers. */
public class Dispatch implements Benchmark {
  interface Term {
    int value(int x);
  }

  private final Term formula = grow(new Random(1), 10);

  private static Term grow(Random random, int depth) {
    int constant = random.nextInt(100);
    if (depth == 0) return random.nextBoolean() ? x -> x : x -> constant;
    Term left = grow(random, depth - 1);
    Term right = grow(random, depth - 1);
    return switch (constant % 3) {
      case 0 -> x -> left.value(x) + right.value(x);
      case 1 -> x -> left.value(x) * right.value(x) + 1;
      default -> x -> Math.max(left.value(x), right.value(x));
    };
  }

  @Override
  public long round() {
    long sum = 0;
    for (int x = 0; x < 2000; x++) sum += formula.value(x);
    return sum;
  }
}
