import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lambdas behind layers of library code, which only inlining removes. */
public class Streams implements Benchmark {
  record Order(int customer, long cents) {}

  private final List<Order> orders =
      IntStream.range(0, 200_000).mapToObj(i -> new Order(i % 1009, i * 7919L % 10_007)).toList();

  @Override
  public long round() {
    long dearest = orders.stream().filter(order -> order.customer() % 4 == 0)
        .sorted(Comparator.comparingLong(Order::cents).reversed()).limit(1000).mapToLong(Order::cents).sum();
    return dearest + orders.stream()
        .collect(Collectors.groupingBy(Order::customer, Collectors.summingLong(Order::cents))).hashCode();
  }
}
