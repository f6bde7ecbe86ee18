import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** Concatenation, searching, encoding and regular expressions. */
public class Text implements Benchmark {
  private static final Pattern REQUEST = Pattern.compile("(GET|PUT) /(\\w+)/(\\d+)");

  @Override
  public long round() {
    long sum = 0;
    for (int i = 0; i < 50_000; i++) {
      String line = (i % 3 == 0 ? "PUT" : "GET") + " /orders/" + i + " from " + (i % 10 == 0 ? "Łódź" : "Malang");
      var request = REQUEST.matcher(line);
      if (request.find()) sum += Integer.parseInt(request.group(3));
      sum += line.indexOf("from") + line.replace('/', '.').hashCode() + line.getBytes(StandardCharsets.UTF_8).length;
    }
    return sum;
  }
}
