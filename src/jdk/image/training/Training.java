import java.io.*;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.text.MessageFormat;
import java.text.SimpleDateFormat;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.jar.*;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.*;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.InputSource;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Visits the parts of the library that everyday programs use. The build notes which classes and methods it
 * touches, and which of javac's it takes to compile it, and prepares those in the boot images.
 */
public class Training {
    sealed interface Shape permits Circle, Box {}

    record Circle(double radius) implements Shape {}

    record Box(int width, long height, String label) implements Shape {}

    enum Size { SMALL, LARGE }

    @Retention(RetentionPolicy.RUNTIME)
    @interface Marked {
        String value() default "";
    }

    abstract static class Tree<T extends Comparable<? super T>> implements Iterable<T>, Serializable {
        protected final List<T> items = new ArrayList<>();

        @SafeVarargs
        Tree(T... first) {
            Collections.addAll(items, first);
        }

        @Override
        public Iterator<T> iterator() {
            return new Iterator<>() {
                private int next;

                @Override
                public boolean hasNext() {
                    return next < items.size();
                }

                @Override
                public T next() {
                    return items.get(next++);
                }
            };
        }
    }

    private static final StringBuilder LOG = new StringBuilder();

    @Marked("note")
    public static void note(Object... values) {
        for (Object value : values) {
            LOG.append(value).append(' ').append(Objects.hashCode(value));
        }
    }

    public static void main(String[] arguments) throws Exception {
        language();
        text();
        collections();
        streams();
        numbersAndDates();
        reflection();
        threads();
        Path folder = Files.createTempDirectory(Path.of(""), "training");
        try {
            files(folder);
            jars(folder.resolve("plugin.jar"));
        } finally {
            try (Stream<Path> paths = Files.walk(folder)) {
                paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
            }
        }
        System.out.printf("%,d characters%n", LOG.length());
        System.exit(0);
    }

    static void language() {
        for (Shape shape : List.of(new Circle(1), new Box(2, 3, "box"))) {
            Size size = switch (shape) {
                case Circle(double radius) when radius > 2 -> Size.LARGE;
                case Circle circle -> Size.SMALL;
                case Box box -> box.width() * box.height() > 4 ? Size.LARGE : Size.SMALL;
            };
            switch (size) {
                case SMALL -> note(shape, shape.equals(size));
                case LARGE -> note(Size.valueOf("SMALL") + ": " + shape + 1.5f + 'c');
            }
        }
        int[][] grid = new int[3][4];
        rows:
        for (int row = 0; row < grid.length; row++) {
            int column = 0;
            do {
                grid[row][column] += (row << 2 | column) % 3;
                if (column > row) continue rows;
            } while (++column < 4);
        }
        for (String word : new Tree<>("one", "two") {}) {
            switch (word) {
                case "one":
                    assert !word.isEmpty() : word;
                    break;
                default:
                    note(Arrays.deepToString(grid));
            }
        }
        try {
            synchronized (LOG) {
                note(Integer.parseInt("x"));
            }
        } catch (NumberFormatException | ArithmeticException failure) {
            new IllegalStateException(failure).printStackTrace(new PrintWriter(new StringWriter()));
        }
    }

    static void text() throws Exception {
        String text = """
                The quick, brown fox; 12 jumps
                over the lazy dog \u2014 3.5 times
                """;
        for (String sample : List.of(text, text.substring(0, 20))) {
            note(sample.strip().toUpperCase(Locale.ROOT).toLowerCase(), sample.replace("o", "00").replace('q', 'k'),
                    sample.split(",").length, sample.split("\\s+").length, sample.lines().count(), sample.lastIndexOf("o"),
                    sample.compareToIgnoreCase(text), sample.endsWith("x"), sample.repeat(2).trim().toCharArray().length,
                    new String(sample.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).intern(),
                    new StringBuffer(sample).insert(1, 2).reverse().deleteCharAt(0), sample.replaceAll("[aeiou]", "_"),
                    sample.chars().filter(Character::isLetterOrDigit).count(), String.join("/", sample, sample));
        }
        Matcher matcher = Pattern.compile("(?i)\\b(?<word>[a-z]+?)(,|;)|^(\\d{1,3})(?:\\.\\d*)?.$").matcher(text);
        while (matcher.find()) note(matcher.group("word"), matcher.start());
        note(String.format("%-8s %5d %08.2f %x %b %c", "a", 1, 2.5, 255L, true, 'c'), MessageFormat.format("{0} {1}", "a", 2),
                new StringTokenizer(text).countTokens(), URI.create("http://host/a%20b?c=d").resolve("../e").getPath(),
                Base64.getEncoder().encodeToString(text.getBytes()), UUID.nameUUIDFromBytes(new byte[1]),
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes())));
        SAXParserFactory.newInstance().newSAXParser()
                .parse(new InputSource(new StringReader("<?xml version='1.0'?><a b='c'><!-- d --><e>f</e></a>")), new DefaultHandler());
        Logger.getLogger("training").fine(text);
    }

    static void collections() {
        List<Map<Object, Integer>> maps = List.of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(), new Hashtable<>(),
                new ConcurrentHashMap<>(), new IdentityHashMap<>(), new WeakHashMap<>());
        for (Map<Object, Integer> map : maps) {
            for (int i = 0; i < 100; i++) map.merge("k" + i % 70, i, Integer::sum);
            map.computeIfAbsent("new", key -> map.getOrDefault("k1", 0));
            map.entrySet().removeIf(entry -> entry.getValue() % 3 == 0);
            map.forEach((key, value) -> note(map.containsKey(key)));
            note(map, map.remove("k1"), new ArrayList<>(map.values()), new HashSet<>(map.keySet()), Map.copyOf(new HashMap<>(map)),
                    Collections.unmodifiableMap(map).equals(Collections.synchronizedMap(map)));
        }
        List<Collection<Integer>> collections = List.of(new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(), new Vector<>(),
                new PriorityQueue<>(), new TreeSet<>(), new LinkedHashSet<>(), new CopyOnWriteArrayList<>(),
                new ConcurrentLinkedQueue<>());
        Random random = new Random(1);
        for (Collection<Integer> collection : collections) {
            for (int i = 0; i < 100; i++) collection.add(random.nextInt(1000));
            collection.removeAll(Set.of(1, 2, 3));
            List<Integer> sorted = new ArrayList<>(collection);
            sorted.sort(Comparator.reverseOrder());
            note(collection, collection.contains(4), sorted.subList(1, 5), Arrays.asList(collection.toArray(new Integer[0])));
        }
        int[] numbers = random.ints(200).toArray();
        Arrays.sort(numbers);
        note(Arrays.binarySearch(numbers, 0), EnumSet.allOf(Size.class), new EnumMap<>(Map.of(Size.SMALL, 1)), BitSet.valueOf(new long[] {5}));
    }

    static void streams() {
        List<Box> boxes = IntStream.rangeClosed(1, 20).mapToObj(i -> new Box(i % 4, i, "b" + i % 5)).toList();
        note(boxes.stream().collect(Collectors.groupingBy(Box::label, TreeMap::new, Collectors.summingLong(Box::height))),
                boxes.stream().collect(Collectors.toMap(Box::height, Function.identity())),
                boxes.stream().collect(Collectors.partitioningBy(box -> box.width() > 1, Collectors.counting())),
                boxes.stream().sorted(Comparator.comparingInt(Box::width).thenComparing(Box::label).reversed()).skip(1).limit(3)
                        .map(Box::label).distinct().collect(Collectors.joining(", ")),
                boxes.stream().flatMap(box -> Stream.of(box, box)).filter(box -> box.width() > 0).collect(Collectors.toSet()),
                boxes.stream().mapToDouble(Box::height).average().orElse(0), boxes.stream().mapToLong(Box::height).sum(),
                boxes.stream().map(Box::width).reduce(0, Integer::sum), boxes.stream().anyMatch(Objects::isNull),
                boxes.stream().max(Comparator.comparing(Box::label)).map(Box::label).orElseThrow(), boxes.stream().findFirst());
    }

    static void numbersAndDates() {
        BigDecimal price = new BigDecimal("1234.50").multiply(BigDecimal.valueOf(3)).add(BigDecimal.ONE);
        note(price.divide(BigDecimal.TEN, 2, RoundingMode.HALF_UP), price.compareTo(BigDecimal.ZERO), BigInteger.TWO.pow(100).mod(BigInteger.TEN),
                Double.parseDouble("1.5e3"), Long.parseLong("12"), Long.toHexString(99), Math.round(Math.pow(2.5, 2)));
        LocalDate day = LocalDate.parse("2024-02-29").plusMonths(13);
        note(day.getDayOfWeek(), YearMonth.from(day), day.atStartOfDay().format(DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm")),
                ZonedDateTime.now(), Duration.between(Instant.EPOCH, Instant.now()), new SimpleDateFormat("yyyy-MM-dd").format(new Date()));
    }

    static void reflection() throws Exception {
        Method note = Training.class.getMethod("note", Object[].class);
        note.invoke(null, (Object) new Object[] {note.getAnnotation(Marked.class).value(), Tree.class.getTypeParameters()[0].getBounds()[0]});
        note(Box.class.getDeclaredConstructors()[0].newInstance(1, 2L, "c"), Arrays.toString(Box.class.getRecordComponents()),
                Arrays.toString(ArrayList.class.getMethods()), Integer.class.getField("MAX_VALUE").get(null), Box.class.getSimpleName(),
                Class.forName("java.util.Stack").getPackage(), StackWalker.getInstance().walk(Stream::count));
        ((Runnable) Proxy.newProxyInstance(Training.class.getClassLoader(), new Class<?>[] {Runnable.class}, (proxy, method, values) -> null)).run();
    }

    static void threads() throws Exception {
        AtomicLong total = new AtomicLong();
        ThreadLocal<Integer> step = ThreadLocal.withInitial(() -> 1);
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        try (ExecutorService pool = Executors.newFixedThreadPool(2)) {
            pool.submit(() -> total.addAndGet(step.get())).get(1, TimeUnit.MINUTES);
            CompletableFuture.supplyAsync(total::incrementAndGet, pool).thenApply(String::valueOf).join();
        }
        for (var side : List.of(lock.readLock(), lock.writeLock())) {
            side.lock();
            side.unlock();
        }
    }

    static void files(Path folder) throws IOException {
        Path file = Files.createDirectories(folder.resolve("a/b")).resolve("settings.properties");
        try (Writer writer = new BufferedWriter(new FileWriter(file.toFile()))) {
            writer.write("# settings\nname = value\n");
        }
        Properties settings = new Properties();
        try (InputStream input = new BufferedInputStream(new FileInputStream(file.toFile()))) {
            settings.load(input);
        }
        try (FileChannel channel = FileChannel.open(file); var data = new DataOutputStream(new ByteArrayOutputStream())) {
            data.writeInt(channel.read(ByteBuffer.allocate(16)));
            data.writeUTF(Files.readString(Files.copy(file, folder.resolve("copy"))));
        }
        note(settings, Files.readAllLines(Files.writeString(file, "text\n")), Files.size(file), folder.relativize(file).toUri(),
                file.toFile().getCanonicalFile().lastModified(), folder.toFile().listFiles().length, System.getenv("PATH"));
    }

    static void jars(Path jar) throws Exception {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        try (JarOutputStream output = new JarOutputStream(Files.newOutputStream(jar), manifest);
                InputStream input = Training.class.getResourceAsStream("Training$Size.class")) {
            output.putNextEntry(new JarEntry("Training$Size.class"));
            input.transferTo(output);
        }
        try (JarFile file = new JarFile(jar.toFile()); var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
            note(file.stream().map(JarEntry::getName).toList(), loader.loadClass("Training$Size").getDeclaredMethods().length,
                    loader.getResourceAsStream("META-INF/MANIFEST.MF").readAllBytes().length,
                    Collections.list(loader.getResources("absent")), ServiceLoader.load(Runnable.class, loader).findFirst());
        }
    }
}
