import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Each mistake gets a message that names it, and status 1. */
public class BadInput {
  public static void main(String[] args) throws Exception {
    new ChildVm("-Xfoo").expectExit(1, "Unrecognized option: -Xfoo", "Could not create the Java Virtual Machine");
    new ChildVm("-XX:+UseSerialGc").expectExit(1, "Did you mean '(+/-)UseSerialGC'?");
    new ChildVm("-Xmx1q").expectExit(1, "Invalid maximum heap size: -Xmx1q");
    new ChildVm("-Xms64m", "-Xmx32m").expectExit(1, "Initial heap size set to a larger value than the maximum");
    new ChildVm("-Xmx1k").expectExit(1, "Too small maximum heap");
    new ChildVm("-Xlog:gk").expectExit(1, "Invalid tag 'gk'");
    new ChildVm("--add-modules=nowhere", "Main").expectExit(1, "Module nowhere not found");

    new ChildVm("Missing").expectExit(1, "Could not find or load main class Missing", "ClassNotFoundException");
    new ChildVm("java.lang.Object").expectExit(1, "Main method not found in class java.lang.Object");
    new ChildVm("-jar", "missing.jar").expectExit(1, "Unable to access jarfile missing.jar");
    Files.writeString(Path.of("text.jar"), "text");
    new ChildVm("-jar", "text.jar").expectExit(1, "Invalid or corrupt jarfile text.jar");

    byte[] bytes = BadInput.class.getResourceAsStream("BadInput.class").readAllBytes();
    Files.write(Path.of("Renamed.class"), bytes);
    new ChildVm("Renamed").expectExit(1, "NoClassDefFoundError", "wrong name");
    Files.write(Path.of("BadInput.class"), Arrays.copyOf(bytes, bytes.length / 2));
    new ChildVm("BadInput").expectExit(1, "ClassFormatError", "Truncated class file");
    bytes[7] = 70;
    Files.write(Path.of("BadInput.class"), bytes);
    new ChildVm("BadInput").expectExit(1, "UnsupportedClassVersionError", "70.0");
  }
}
