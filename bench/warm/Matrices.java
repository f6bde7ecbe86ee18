/** Counted loops, range checks and floating point. */
public class Matrices implements Benchmark {
  private static final int SIZE = 256;

  @Override
  public long round() {
    double[][] a = new double[SIZE][SIZE];
    for (int i = 0; i < SIZE * SIZE; i++) a[i / SIZE][i % SIZE] = Math.sqrt(i % 97);
    double trace = 0;
    for (int i = 0; i < SIZE; i++) {
      double[] product = new double[SIZE];
      for (int k = 0; k < SIZE; k++) {
        for (int j = 0; j < SIZE; j++) product[j] += a[i][k] * a[k][j];
      }
      for (int j = 0; j <= i; j++) trace += product[j];
    }
    return Double.doubleToLongBits(trace);
  }
}
