// RUN: -ea -ea:java.util... -da:java.util.zip... -ea:java.util.zip.CRC32 -da:AssertionOptions$Quiet
import java.util.BitSet;
import java.util.concurrent.Phaser;
import java.util.zip.Adler32;
import java.util.zip.CRC32;

/** The nearest -ea or -da wins, for the boot loader and for loaders that copy the options. */
public class AssertionOptions extends Checks {
  static class Quiet {}

  public static void main(String[] args) {
    expect(BitSet.class.desiredAssertionStatus() && CRC32.class.desiredAssertionStatus());
    expect(Phaser.class.desiredAssertionStatus() && !Adler32.class.desiredAssertionStatus());
    expect(!String.class.desiredAssertionStatus());
    expect(AssertionOptions.class.desiredAssertionStatus() && !Quiet.class.desiredAssertionStatus());

    AssertionOptions.class.getClassLoader().setClassAssertionStatus("Other", true);
    expect(AssertionOptions.class.desiredAssertionStatus() && !Quiet.class.desiredAssertionStatus());
  }
}
