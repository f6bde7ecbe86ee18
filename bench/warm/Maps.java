import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The library's collections, with boxing and record keys. */
public class Maps implements Benchmark {
  record Cell(int row, int column) {}

  @Override
  public long round() {
    Random random = new Random(1);
    Map<Cell, Integer> visits = new HashMap<>();
    for (int i = 0; i < 300_000; i++) visits.merge(new Cell(random.nextInt(1000), random.nextInt(30)), 1, Integer::sum);
    Map<Integer, Long> rows = new TreeMap<>();
    visits.forEach((cell, count) -> rows.merge(cell.row(), (long) count * cell.column(), Long::sum));
    return rows.hashCode();
  }
}
