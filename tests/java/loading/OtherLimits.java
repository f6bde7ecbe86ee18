// RUN: -XX:MaxDirectMemorySize=4m

import java.nio.ByteBuffer;

/** Direct memory and native threads run out with their own errors, and the program can go on. */
public class OtherLimits extends Checks {
  static final int THREE_MIB = 3 << 20;

  public static void main(String[] args) throws Exception {
    ByteBuffer kept = ByteBuffer.allocateDirect(THREE_MIB);
    Error direct = expectThrows(OutOfMemoryError.class, () -> ByteBuffer.allocateDirect(THREE_MIB));
    expect(direct.getMessage().startsWith("Cannot reserve " + kept.capacity() + " bytes of direct buffer memory"));
    kept = null;
    expectEquals(THREE_MIB, ByteBuffer.allocateDirect(THREE_MIB).capacity());

    Thread vast = new Thread(null, () -> {}, "vast", 1L << 50);
    expect(expectThrows(OutOfMemoryError.class, vast::start).getMessage().startsWith("unable to create native thread"));
    Thread usual = Thread.ofPlatform().start(() -> {});
    usual.join();
  }
}
