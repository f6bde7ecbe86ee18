// RUN:
// RUN: -XX:CollectAtAllocation=101
// RUN: -esa
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.invoke.WrongMethodTypeException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;

/** Each kind of method handle reaches the method that the matching instruction would. */
public class Handles extends Checks {
  static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

  interface Named {
    String name();

    default String greeting() {
      return "hello " + name();
    }

    private String whisper() {
      return "psst";
    }
  }

  abstract static class Animal implements Named {
    static long count;
    short legs = 4;

    String sound() {
      return "silence";
    }
  }

  static class Dog extends Animal {
    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

    @Override
    public String name() {
      return "dog";
    }

    @Override
    String sound() {
      return "woof";
    }

    @Override
    public String toString() {
      return "a dog";
    }
  }

  static double mix(int a, long b, float c, double d, byte e, long f, Object g, double h, char i) {
    return a + b + c + d + e + f + g.toString().length() + h + i;
  }

  static MethodHandle virtual(Class<?> holder, String name) throws ReflectiveOperationException {
    return LOOKUP.findVirtual(holder, name, methodType(String.class));
  }

  public static void main(String[] args) throws Throwable {
    dispatch();
    manyArguments();
    fields();
    callSites();
    refusals();
  }

  static void dispatch() throws Throwable {
    MethodHandle foundBeforeLinking = virtual(Animal.class, "sound");
    Dog dog = (Dog) LOOKUP.findConstructor(Dog.class, methodType(void.class)).invokeExact();
    expectEquals("woof", foundBeforeLinking.invoke(dog));
    expectEquals("dog", virtual(Named.class, "name").invoke(dog));
    expectEquals("dog", virtual(Animal.class, "name").invoke(dog));
    expectEquals("hello dog", virtual(Dog.class, "greeting").invoke(dog));
    expectEquals("psst", virtual(Named.class, "whisper").invoke(dog));
    expectEquals("a dog", virtual(Named.class, "toString").invoke(dog));
    expectEquals("dog", LOOKUP.unreflect(Named.class.getMethod("name")).invoke(dog));
    expectEquals("silence",
        Dog.LOOKUP.findSpecial(Animal.class, "sound", methodType(String.class), Dog.class).invoke(dog));
    expectEquals(Dog.class, LOOKUP.revealDirect(virtual(Dog.class, "greeting")).getDeclaringClass());
    int[] copy =
        (int[]) LOOKUP.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[] {8});
    expectEquals(8, copy[0]);
    expectThrows(NullPointerException.class, () -> virtual(Named.class, "name").invoke((Named) null));
    expectThrows(NullPointerException.class, () -> virtual(Named.class, "whisper").invoke((Named) null));
  }

  static void manyArguments() throws Throwable {
    Method mix = List.of(Handles.class.getDeclaredMethods())
                     .stream()
                     .filter(m -> m.getName().equals("mix"))
                     .findAny()
                     .get();
    MethodHandle handle = LOOKUP.unreflect(mix);
    expectEquals(129.0, (double) handle.invokeExact(1, 2L, 3f, 4d, (byte) 5, 6L, (Object) "abc", 8d, 'a'));
    expectEquals(
        129.0, MethodHandles.insertArguments(handle, 1, 2L, 3f).invoke(1, 4, (byte) 5, 6, "abc", 8, 'a'));

    MethodHandle collect = MethodHandles.identity(long[].class).asCollector(long[].class, 120);
    long[] collected = (long[]) collect.invokeWithArguments(Collections.nCopies(120, -1L << 40));
    expectEquals(-1L << 40, collected[119]);
  }

  static void fields() throws Throwable {
    Dog dog = new Dog();
    LOOKUP.findSetter(Dog.class, "legs", short.class).invoke(dog, (short) -3);
    expectEquals((short) -3, dog.legs);
    VarHandle count = LOOKUP.findStaticVarHandle(Dog.class, "count", long.class);
    expect(count.compareAndSet(0L, 1L << 33));
    expectEquals(1L << 33, LOOKUP.findStaticGetter(Animal.class, "count", long.class).invoke());
  }

  static void callSites() throws Throwable {
    MutableCallSite site = new MutableCallSite(MethodHandles.constant(int.class, 0));
    MethodHandle invoker = site.dynamicInvoker();
    int sum = 0;
    for (int i = 0; i < 30_000; i++) {
      if (i % 10_000 == 0)
        site.setTarget(MethodHandles.constant(int.class, i / 10_000));
      sum += (int) invoker.invokeExact();
    }
    expectEquals(30_000, sum);
  }

  static void refusals() throws Throwable {
    expectThrows(NoSuchMethodException.class, () -> virtual(Dog.class, "purr"));
    expectThrows(NoSuchMethodException.class, () -> virtual(int.class, "toString"));
    expectThrows(NoSuchFieldException.class, () -> LOOKUP.findGetter(Dog.class, "legs", int.class));
    expectThrows(
        IllegalAccessException.class, () -> LOOKUP.findStatic(Dog.class, "name", methodType(String.class)));
    expectThrows(IllegalAccessException.class, () -> LOOKUP.findGetter(String.class, "hash", int.class));
    expectThrows(WrongMethodTypeException.class, () -> virtual(Dog.class, "name").invokeExact(new Dog()));

    Object[] noArguments = {new Object[0]};
    Method invoke = MethodHandle.class.getMethod("invokeExact", Object[].class);
    Throwable refused = expectThrows(
        InvocationTargetException.class, () -> invoke.invoke(virtual(Dog.class, "name"), noArguments));
    expectEquals(UnsupportedOperationException.class, refused.getCause().getClass());
    Method get = VarHandle.class.getMethod("get", Object[].class);
    VarHandle elements = MethodHandles.arrayElementVarHandle(int[].class);
    refused = expectThrows(InvocationTargetException.class, () -> get.invoke(elements, noArguments));
    expectEquals(UnsupportedOperationException.class, refused.getCause().getClass());
  }
}
