// RUN: -XX:MaxMetaspaceSize=32m
// RUN: -XX:MaxPermSize=32m -XX:PermSize=1m

import java.util.ArrayList;
import java.util.List;

/** Metadata is collected before it runs out, and the program can go on when it has. */
public class MetaspaceLimit extends ClassForge {
  static final int MEGABYTES_TRIED = 100;
  static final byte[] BULKY = classFile("p.Bulky", OBJECT, type -> {
    for (int i = 0; i < 20; i++) type.constantPool().stringEntry("x".repeat(50_000) + i);
  });

  static Class<?> loadAnother() throws ClassNotFoundException {
    return new ClassForge().add("p.Bulky", BULKY).loadClass("p.Bulky");
  }

  public static void main(String[] args) throws Throwable {
    for (int i = 0; i < MEGABYTES_TRIED; i++) loadAnother();

    List<Class<?>> kept = new ArrayList<>();
    Checks.expectThrows(OutOfMemoryError.class, "Metaspace", () -> {
      try {
        for (int i = 0; i < MEGABYTES_TRIED; i++) kept.add(loadAnother());
      } finally {
        kept.clear();
      }
    });
    Checks.expectEquals("p.Bulky", loadAnother().getName());
  }
}
