// RUN: -ea:java.util... -da:java.util.concurrent... -ea:java.util.concurrent.Phaser -ea -da:AssertionOptions$Quiet
import java.util.BitSet;
import java.util.concurrent.Exchanger;
import java.util.concurrent.Phaser;
import java.util.zip.CRC32;

/** The nearest -ea or -da wins, for the boot loader and for loaders that copy the options. */
public class AssertionOptions extends Checks {
  static class Quiet {}

  public static void main(String[] args) {
    expect(BitSet.class.desiredAssertionStatus() && CRC32.class.desiredAssertionStatus());
    expect(Phaser.class.desiredAssertionStatus() && !Exchanger.class.desiredAssertionStatus());
    expect(!String.class.desiredAssertionStatus());
    expect(AssertionOptions.class.desiredAssertionStatus() && !Quiet.class.desiredAssertionStatus());

    AssertionOptions.class.getClassLoader().setClassAssertionStatus("Other", true);
    expect(AssertionOptions.class.desiredAssertionStatus() && !Quiet.class.desiredAssertionStatus());
  }
}
