// RUN:
// RUN: -XX:CollectAtAllocation=101
// RUN: -esa
import java.io.IOException;
import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Set;

/** What reflection reads from a class file. */
public class ClassStructure extends Checks {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Note {
    String text() default "none";

    long big() default 1L << 40;

    double real() default 0.5;

    float small() default 0.25f;

    int whole() default 7;
  }

  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.TYPE_USE)
  @interface Tag {}

  sealed interface Shape permits Box, Dot {}

  @Note(text = "\u00e9\u4e16")
  record Box<T>(@Note(whole = 3) int width, @Tag List<T> items) implements Shape {}

  static final class Dot implements Shape,
  @Tag
  Serializable {
    public static final int SHARED = 1;
    private volatile @Tag String label;

    public Dot() {}

    private Dot(int unused) {}

    synchronized @Tag String draw(@Note int x, long... rest) throws IOException {
      return label;
    }
  }

  public static void main(String[] args) throws Exception {
    members();
    annotations();
    records();
    nesting();
    arraysAndPrimitives();
  }

  static void members() throws Exception {
    expectEquals(2, Dot.class.getDeclaredConstructors().length);
    expectEquals(1, Dot.class.getConstructors().length);
    expectEquals(2, Dot.class.getDeclaredFields().length);
    expectEquals(
        "synchronized java.lang.String ClassStructure$Dot.draw(int,long...) throws java.io.IOException",
        Dot.class.getDeclaredMethods()[0].toGenericString());
    expectEquals(Modifier.PRIVATE | Modifier.VOLATILE, Dot.class.getDeclaredField("label").getModifiers());
    Field shared = Dot.class.getField("SHARED");
    shared.setAccessible(true);
    expectEquals(1, shared.get(null));
    expectThrows(IllegalAccessException.class, () -> shared.set(null, 2));
  }

  static void annotations() throws Exception {
    Note note = Box.class.getAnnotation(Note.class);
    expectEquals(List.of("\u00e9\u4e16", 1L << 40, 0.5, 0.25f, 7),
        List.of(note.text(), note.big(), note.real(), note.small(), note.whole()));
    Method draw = Dot.class.getDeclaredMethod("draw", int.class, long[].class);
    expectEquals(Note.class, draw.getParameterAnnotations()[0][0].annotationType());
    expect(draw.getAnnotatedReturnType().isAnnotationPresent(Tag.class));
    expect(Dot.class.getDeclaredField("label").getAnnotatedType().isAnnotationPresent(Tag.class));
    expect(Dot.class.getAnnotatedInterfaces()[1].isAnnotationPresent(Tag.class));
  }

  static void records() throws Exception {
    RecordComponent[] components = Box.class.getRecordComponents();
    expectEquals(3, components[0].getAnnotation(Note.class).whole());
    expectEquals(5, components[0].getAccessor().invoke(new Box<>(5, null)));
    expectEquals("java.util.List<T>", components[1].getGenericType().getTypeName());
    expect(components[1].getAnnotatedType().isAnnotationPresent(Tag.class));
    expectEquals("items", Box.class.getDeclaredConstructors()[0].getParameters()[1].getName());
    expectEquals(null, Dot.class.getRecordComponents());
  }

  static void nesting() throws Exception {
    class Local {}
    Class<?> anonymous = new Object() {}.getClass();
    expectEquals("Local", Local.class.getSimpleName());
    expectEquals("", anonymous.getSimpleName());
    expectEquals(null, Local.class.getDeclaringClass());
    expectEquals(ClassStructure.class.getDeclaredMethod("nesting"), anonymous.getEnclosingMethod());
    expectEquals(ClassStructure.class, Dot.class.getDeclaringClass());
    expectEquals(Set.of(Note.class, Tag.class, Shape.class, Box.class, Dot.class),
        Set.of(ClassStructure.class.getDeclaredClasses()));
    expectEquals(ClassStructure.class, Local.class.getNestMembers()[0]);
    expectEquals(8, Local.class.getNestMembers().length);
    expect(anonymous.isNestmateOf(Dot.class) && !anonymous.isNestmateOf(String.class));
    expectEquals(List.of(Box.class, Dot.class), List.of(Shape.class.getPermittedSubclasses()));
    expectEquals(null, Dot.class.getPermittedSubclasses());
  }

  static void arraysAndPrimitives() throws Exception {
    expectEquals(List.of(Cloneable.class, Serializable.class), List.of(int[].class.getInterfaces()));
    expectEquals(0, int.class.getDeclaredMethods().length + Dot[].class.getDeclaredFields().length);
    expectEquals(Dot[][].class, Class.forName("[[LClassStructure$Dot;"));
    expectThrows(ClassNotFoundException.class, "no/Such", () -> Class.forName("no.Such", false, null));
  }
}
