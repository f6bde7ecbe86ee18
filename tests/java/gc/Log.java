// RUN: -XX:+UseParallelGC -Xlog:gc* -Xmn2m
// STDOUT: Using Parallel
// STDOUT: GC(0) Pause Young (Allocation Failure)
// STDOUT: GC(0) PSYoungGen:
// STDOUT: Pause Full (System.gc())
// STDOUT: Marking Phase

/** The log names the collector, the phase and the cause. */
public class Log {
  static volatile byte[] garbage;

  public static void main(String[] args) {
    for (int i = 0; i < 4_000; i++) garbage = new byte[1_000];
    System.gc();
  }
}
