package jdk.internal.vm;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Runs once, while a boot image is made, so that the image holds the machinery behind the language's
 * everyday features. Nothing here may touch files, threads, the locale or the clock.
 */
final class ImageWarmup {
    private ImageWarmup() {}

    enum Colour { RED, GREEN }

    record Sample(String text, int count, long total, double share, boolean flag) {}

    static final class Target {
        Object reference;
        int number;
        long wide;

        public Target() {}

        public Target(Object reference) {
            this.reference = reference;
        }

        public Object none() {
            return reference;
        }

        public void one(Object value) {
            reference = value;
        }

        public static void main(String[] arguments) {}
    }

    private static Object sink;

    static void run() throws Throwable {
        lambdas("text", 1, 2L);
        concatenations("text", new Object(), 1, 2L, 0.5, 'c', true);
        records();
        switches(new Sample("text", 1, 2, 0.5, true), Colour.RED);
        reflection();
        handles();
        streams();
        sink = null;
    }

    private static void lambdas(String text, int number, long wide) {
        Object other = sink;
        Object third = new Object();
        List<Supplier<Object>> suppliers = List.of(
                () -> "none", () -> text, () -> number, () -> wide, () -> List.of(text, third),
                () -> List.of(text, number), () -> new Object[] {text, other, third},
                () -> new Object[] {text, other, third, number}, text::length, ArrayList::new);
        suppliers.forEach(supplier -> sink = supplier.get());
        Function<String, Integer> length = String::length;
        BiFunction<String, String, String> joined = String::concat;
        IntBinaryOperator sum = Integer::sum;
        sink = joined.andThen(length).apply(text, text) + sum.applyAsInt(number, number);
    }

    private static void concatenations(
            String text, Object object, int number, long wide, double real, char letter, boolean flag) {
        sink = new String[] {
            "a" + text, "a" + number, "a" + wide, "a" + real, "a" + letter, "a" + flag, "a" + object,
            text + text, text + number, number + text, text + wide, text + letter, text + object,
            number + "," + number, wide + "," + wide, text + text + text, text + number + text,
            text + text + number, text + number + number, text + text + text + text,
        };
    }

    private static void records() {
        Sample sample = new Sample("text", 1, 2, 0.5, true);
        sink = List.of(sample.toString(), sample.hashCode(), sample.equals(new Sample("text", 1, 2, 0.5, true)));
    }

    private static void switches(Object value, Colour colour) {
        sink = switch (value) {
            case Integer number when number > 0 -> number;
            case String text -> text;
            case Sample(String text, int count, long total, double share, boolean flag) -> text;
            default -> value;
        };
        sink = switch (colour) {
            case RED -> 1;
            case Colour other -> 2;
        };
    }

    private static void reflection() throws ReflectiveOperationException {
        Target target = Target.class.getConstructor().newInstance();
        sink = Target.class.getConstructor(Object.class).newInstance(target);
        sink = Target.class.getMethod("none").invoke(target);
        Target.class.getMethod("one", Object.class).invoke(target, "text");
        Target.class.getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        for (var field : Target.class.getDeclaredFields()) {
            field.set(target, field.get(target));
        }
    }

    private static void handles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Target target = new Target();
        MethodHandle none = lookup.findVirtual(Target.class, "none", MethodType.methodType(Object.class));
        sink = none.bindTo(target).invoke();
        VarHandle reference = lookup.findVarHandle(Target.class, "reference", Object.class);
        VarHandle number = lookup.findVarHandle(Target.class, "number", int.class);
        VarHandle wide = lookup.findVarHandle(Target.class, "wide", long.class);
        sink = reference.compareAndSet(target, (Object) null, sink)
                & number.compareAndSet(target, 0, 1)
                & wide.compareAndSet(target, 0L, 1L);
    }

    private static void streams() {
        List<String> words = List.of(Pattern.compile("[\\s,]+").split("one two, three"));
        Map<Integer, Long> byLength = words.stream()
                .filter(word -> !word.isEmpty())
                .sorted(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()))
                .collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.counting()));
        sink = byLength.values().stream().map(Object::toString).collect(Collectors.joining(","));
        sink = IntStream.range(0, 3).map(i -> i * i).boxed().toList();
    }
}
