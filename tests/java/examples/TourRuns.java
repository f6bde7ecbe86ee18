public class TourRuns {
  public static void main(String[] args) throws Exception {
    new ChildVm(ChildVm.inCheckout("examples/Tour.java"))
        .expectExit(0, "bootstrap", "platform", "v1 says: Hello", "v2 says: Selamat pagi", "v1 is unloaded");
  }
}
