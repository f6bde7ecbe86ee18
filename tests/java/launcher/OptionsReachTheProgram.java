import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

public class OptionsReachTheProgram extends Checks {
  static class Report {
    public static void main(String[] args) {
      System.out.println(System.getProperty("a") + "|" + System.getProperty("b"));
      System.out.println(Runtime.getRuntime().availableProcessors() + " processors");
      System.out.println("opened " + Object.class.getModule().isOpen("java.lang", Report.class.getModule()));
      System.exit(7);
    }
  }

  public static void main(String[] args) throws Exception {
    String file = Report.class.getName() + ".class";
    Path folder = Files.createDirectory(Path.of("dé ux"));
    Files.copy(Report.class.getResourceAsStream(file), folder.resolve(file));
    Files.writeString(Path.of("options"), "-Db='é z'\r\n-XX:ActiveProcessorCount=5\r\n");
    new ChildVm(Map.of("JAVA_TOOL_OPTIONS", "-Da=1 -Db=2"), "-XX:VMOptionsFile=options", "--add-opens",
            "java.base/java.lang=ALL-UNNAMED", "-Xlog:class+load:classes.log", "-cp", "dé ux", Report.class.getName())
        .expectExit(7, "Picked up JAVA_TOOL_OPTIONS", "1|é z", "5 processors", "opened true");
    expect(Files.readString(Path.of("classes.log")).contains("[class,load] " + Report.class.getName() + " source: "));

    new ChildVm("-Xlog:help").expectExit(0, "class+load");
    new ChildVm("-Xmx64m", "-XX:+PrintFlagsFinal", "-version").expectExit(0, "= 67108864", "version \"25");
  }
}
