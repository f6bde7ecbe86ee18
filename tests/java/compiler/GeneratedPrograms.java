// RUN: -Xbatch -XX:+VerifyGraph -XX:CompileOnly=Subject,javac -XX:Tier4InvocationThreshold=300

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongBinaryOperator;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Random programs must answer alike when first interpreted, on both budgets, and after losing their bets.
 * The arguments, if any, are the first seed and the number of programs.
 */
public class GeneratedPrograms {
  static final int METHODS = 6;
  static final long[] INPUTS = {0, 1, 2, 3, 5, 7, -1, -9, 64, Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE + 77};

  static final String SUPPORT = """
      static class P { int x; long y; P next; P(int x) { this.x = x; } int get(int k) { return x + k; } }
      static class Q extends P { Q(int x) { super(x); } synchronized int get(int k) { return x++ / k; } }
      static class R extends P { R(int x) { super(x); } int get(int k) { return next.x ^ k; } }
      record Pair(int first, long second) {}
      static final class Stop extends RuntimeException { Stop() { super(null, null, false, false); } }
      int field; P shared; int[] table;
      static boolean near(int a, int b) { return a == b || (a > b && a - b < 4); }
      static int apply(java.util.function.IntUnaryOperator f, int v) { return f.applyAsInt(v); }
      public long applyAsLong(long a, long b) {
        field = 0; shared = new P(1); table = new int[] {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8};
        long sum = 0;
      """;

  final Random random;
  int method;
  int names;
  int calls;
  final List<String> counters = new ArrayList<>();

  GeneratedPrograms(long seed) { random = new Random(seed); }

  String oneOf(String... choices) { return choices[random.nextInt(choices.length)]; }

  // Each placeholder is filled afresh: #i an int, #l a long, #d a double, #c a condition, #p an object, #a an array,
  // #x an index, #v an int variable, #s some statements.
  String fill(String template, int depth) {
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < template.length(); at++) {
      char next = template.charAt(at);
      text.append(next == '#' ? part(template.charAt(++at), depth - 1) : String.valueOf(next));
    }
    return text.toString();
  }

  String counter() { return counters.isEmpty() ? "(i & 3)" : counters.get(random.nextInt(counters.size())); }

  String part(char kind, int depth) {
    boolean leaf = depth <= 0 || random.nextInt(4) == 0;
    return switch (kind) {
      case 'v' -> oneOf("i", "j", "k");
      case 'a' -> oneOf("own", "own", "table", "pair");
      case 'x' -> fill(oneOf(counter(), counter(), counter() + " + 1", "7 - " + counter(), "(#i & 1)", "0", "1", "(#i & 7)"), depth);
      case 'p' -> leaf ? oneOf("p", "q", "shared") : fill(oneOf("new P(#i)", "new Q(#i)", "new R(#i)", "(#c ? p : q)", "p", "q"), depth);
      case 'i' -> leaf ? oneOf("i", "j", "k", counter(), "field", "0", "1", "(-1)", "7", "255", "0x7fffffff") : fill(oneOf(
          "(#i + #i)", "(#i - #i)", "(#i * #i)", "(#i & #i)", "(#i | #i)", "(#i ^ #i)", "(#i << #i)", "(#i >> 3)", "(#i >>> #i)",
          "(#i / 7)", "(#i % 8)", "(#i / (j | 1))", "(#i % k)", "((byte) #i + 0)", "((char) #i + 0)", "((short) #i + 0)", "(int) #l", "(int) #d",
          "(#c ? #i : #i)", "#a[#x]", "#a[#x]", "bytes[#x]", "#a.length", "#p.x", "#p.get(#i)", "Math.min(#i, #i)", "Math.abs(#i)",
          "Long.compare(#l, #l)", "(box + 0)", "new Pair(#i, #l).first()", "apply(z -> z * 3 + fixed, #i)"), depth);
      case 'l' -> leaf ? oneOf("m", "n", "(long) i", "3L", "0xffffffffL") : fill(oneOf(
          "(#l + #l)", "(#l - #i)", "(#l * #l)", "(#l & #l)", "(#l ^ #l)", "(#l >>> #i)", "(#l << 5)", "(#l / 10)", "(#l % -4)",
          "(long) #i", "(long) #d", "#p.y", "(#c ? #l : #l)"), depth);
      case 'd' -> leaf ? oneOf("d", "0.5", "(double) j") : fill(oneOf(
          "(#d + #d)", "(#d * #i)", "(#d / #d)", "(#d - #l)", "(double) (float) #d", "Math.sqrt(#d)", "(#c ? #d : #d)"), depth);
      case 'c' -> fill(leaf ? oneOf("(i < j)", "(k == 0)", "(j > 2)", "(m < n)", "(p == q)", "(i != 5)") : oneOf(
          "(#i < #i)", "(#i >= #i)", "(#i == #i)", "(#l <= #l)", "(#l != #l)", "(#d < #d)", "!(#d >= #d)", "(#c && #c)", "(#c || #c)",
          "((P) #p instanceof Q)", "(#p.next == null)", "near(#i, #i)", "(box == Integer.valueOf(#i & 63))"), depth);
      default -> statements(depth);
    };
  }

  String statements(int depth) {
    StringBuilder text = new StringBuilder();
    for (int count = 1 + random.nextInt(3); count > 0; count--) text.append(statement(depth)).append('\n');
    return text.toString();
  }

  String statement(int depth) {
    int choice = depth <= 0 ? 0 : random.nextInt(10);
    if (choice < 4) {
      if (!counters.isEmpty() && random.nextInt(8) == 0) return fill(oneOf("if (#c) break;", "if (#c) continue;"), 2);
      return fill(oneOf("#v = #i;", "#v += #i;", "m += #l;", "n = #l;", "d = #d;", "#a[#x] = #i;", "#a[#x] += #i;", "bytes[#x] = (byte) #i;",
          "#p.x = #i;", "#p.y += #l;", "p = #p;", "q = #p;", "#p.next = #p;", "field += #i;", "box = (int) #i;", "box += #v;",
          "if (#c) shared = #p;", "if (#c && #c) throw new Stop();", "if (#c && #c) return m + j;", "pair = new int[] {#i, #i, 0, 0, 0, 0, 0, 0};"), 3);
    }
    if (choice == 4 && method > 0 && counters.isEmpty() && calls++ < 2) {
      return fill("n += m" + random.nextInt(method) + "(#i, #l, #p);", 2);
    }
    if (choice < 7 && counters.size() < 2) {
      String bound = oneOf("4", "7", "own.length", "(j & 7)", "(k & 15)", "table.length");
      String head = oneOf("int @ = 0; @ < B; @++", "int @ = 0; @ < B; @++", "int @ = B - 1; @ >= 0; @--", "int @ = (i & 3) - 1; @ <= B; @ += 2");
      String name = "c" + names++;
      counters.add(name);
      String loop = "for (" + head.replace("@", name).replace("B", bound) + ") {\n" + statements(depth - 1) + "}";
      counters.removeLast();
      return loop;
    }
    String exception = "e" + names++;
    return fill(oneOf("if (#c) {\n#s}", "if (#c) {\n#s} else {\n#s}", "synchronized (#p) {\n#s}",
        "try {\n#s} catch (RuntimeException " + exception + ") {\n#s}", "try {\n#s} catch (Stop " + exception + ") { k++; } finally { m += j; }",
        "switch (#i & 7) {\ncase 0: #s case 1: case 5: #s break; case 2: #s break; default: j++; }"), depth);
  }

  String program() {
    StringBuilder text = new StringBuilder("public class Subject implements java.util.function.LongBinaryOperator {\n" + SUPPORT);
    for (int i = 0; i < METHODS; i++) {
      text.append("try { sum = sum * 31 + m" + i + "((int) a, b, new P(2)); } catch (RuntimeException e) { sum += e.getClass().getName().length(); }\n");
    }
    text.append("return sum + field + shared.x + java.util.Arrays.hashCode(table); }\n");
    for (method = 0; method < METHODS; method++) {
      calls = 0;
      text.append("long m" + method + "(int i, long m, P p) {\n"
          + "int j = (int) m, k = i ^ 2, fixed = i; long n = 1; double d = i; Integer box = j; P q = new P(k);\n"
          + "int[] own = new int[9], pair = table; byte[] bytes = new byte[12];\n" + fill("try {\n#s} catch (RuntimeException e) { j++; }\n#s", 4)
          + "return i + 3L * j + 5L * k + m * 7 + n + Double.doubleToLongBits(d) + box + p.x + q.x + q.y + own[1] + own[3] + pair[1] + bytes[2]; }\n");
    }
    return text + "}";
  }

  static LongBinaryOperator compile(JavaCompiler javac, JavaFileManager files, String source) throws Exception {
    Map<String, ByteArrayOutputStream> classes = new HashMap<>();
    JavaFileManager inMemory = new ForwardingJavaFileManager<>(files) {
      @Override
      public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
        return new SimpleJavaFileObject(URI.create("memory:///" + name), kind) {
          @Override
          public OutputStream openOutputStream() { return classes.computeIfAbsent(name, unused -> new ByteArrayOutputStream()); }
        };
      }
    };
    var unit = SimpleJavaFileObject.forSource(URI.create("memory:///Subject.java"), source);
    if (!javac.getTask(null, inMemory, null, List.of("-proc:none", "-nowarn"), null, List.of(unit)).call()) throw new AssertionError(source);
    ClassLoader loader = new ClassLoader(null) {
      @Override
      protected Class<?> findClass(String name) {
        byte[] bytes = classes.get(name).toByteArray();
        return defineClass(name, bytes, 0, bytes.length);
      }
    };
    return (LongBinaryOperator) loader.loadClass("Subject").getConstructor().newInstance();
  }

  public static void main(String[] args) throws Exception {
    long first = args.length > 0 ? Long.parseLong(args[0]) : 0;
    long count = args.length > 1 ? Long.parseLong(args[1]) : 6;
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    JavaFileManager files = javac.getStandardFileManager(null, null, null);
    for (long seed = first; seed < first + count; seed++) {
      String source = new GeneratedPrograms(seed).program();
      LongBinaryOperator subject = compile(javac, files, source);
      long[] expected = new long[60];
      for (int i = 0; i < expected.length; i++) expected[i] = subject.applyAsLong(INPUTS[i % 12], INPUTS[(i + i / 12) % 12]);
      // Each round widens the inputs, so that code compiled in the last one meets new paths.
      for (int inputs : new int[] {1, 4, 12, 60, 60}) {
        for (int call = 0; call < 700; call++) {
          int i = call % inputs;
          if (subject.applyAsLong(INPUTS[i % 12], INPUTS[(i + i / 12) % 12]) == expected[i]) continue;
          throw new AssertionError("seed " + seed + " differs on input " + i + ":\n" + source);
        }
      }
    }
  }
}
