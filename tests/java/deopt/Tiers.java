/** A method climbs through both budgets, falls back when it traps, and climbs again. */
public class Tiers extends Checks {
  public static class Subject {
    static int step(int value) {
      return value < 0 ? -1 : value & 7;
    }

    static long spin() {
      long total = 0;
      for (int i = 0; i < 500_000; i++) total += i;
      return total;
    }

    public static void main(String[] args) {
      int total = 0;
      for (int i = 0; i < 10_000; i++) total += step(i);
      System.out.println("before the trap " + total);
      for (int i = 0; i < 10_000; i++) total += step(-1);
      System.out.println("after the trap " + total);
      System.out.println("sum " + spin());
    }
  }

  static ChildVm run(String flag) throws Exception {
    String path = System.getProperty("java.class.path");
    return new ChildVm(
        "-Xbatch", "-XX:+PrintCompilation", "-XX:CompileOnly=::step,::spin", flag, "-cp", path, "Tiers$Subject");
  }

  public static void main(String[] args) throws Exception {
    run("-XX:+TieredCompilation")
        .expectExit(
            0,
            "3       Tiers$Subject::step",
            "4       Tiers$Subject::step",
            "before the trap 35000",
            "made not entrant: unreached",
            "after the trap 25000",
            "%       4       Tiers$Subject::spin @ 4",
            "sum 124999750000");
    run("-XX:TieredStopAtLevel=1").expectExit(0, "4       Tiers$Subject::step");
  }
}
