public class LoadersRun {
  public static void main(String[] args) throws Exception {
    new ChildVm(ChildVm.inCheckout("examples/encrypted-classes/Vault.java"))
        .expectExit(0, "Secret runs in loader vault", "With another key: Vault$Secret cannot be decrypted");
    String folder = ChildVm.inCheckout("examples/service-loader");
    new ChildVm(folder + "/Units.java", folder + "/plugin")
        .expectExit(0, "Without the plug-in: 42195 metres\n", "With the plug-in: 42195 metres, 26 miles, 138435 feet");
  }
}
