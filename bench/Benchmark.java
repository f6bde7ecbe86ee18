import java.util.ArrayList;
import java.util.List;

/** A round of work whose answer is always the same. */
public interface Benchmark {
  long round() throws Exception;

  /** Warms up the named benchmark, then prints its answer and its median round in milliseconds. */
  static void main(String[] args) throws Exception {
    Benchmark benchmark = (Benchmark) Class.forName(args[0]).getConstructor().newInstance();
    long answer = benchmark.round();
    timeRounds(benchmark, answer);
    List<Long> nanos = timeRounds(benchmark, answer);
    nanos.sort(null);
    System.out.println(answer + " " + nanos.get(nanos.size() / 2) / 1e6);
  }

  private static List<Long> timeRounds(Benchmark benchmark, long answer) throws Exception {
    List<Long> nanos = new ArrayList<>();
    long end = System.nanoTime() + 1_500_000_000L;
    while (nanos.size() < 3 || System.nanoTime() - end < 0) {
      long began = System.nanoTime();
      if (benchmark.round() != answer) throw new AssertionError("the answer changed");
      nanos.add(System.nanoTime() - began);
    }
    return nanos;
  }
}
