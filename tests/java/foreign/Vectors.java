// RUN: --add-modules=jdk.incubator.vector
import java.util.Random;
import jdk.incubator.vector.*;

/** The Vector API, which runs as plain Java, agrees with scalar code. */
public class Vectors extends Checks {
  static void check(VectorSpecies<Integer> species, int[] a, int[] b) {
    int expected = 0;
    for (int i = 0; i < a.length; i++) expected += a[i] > b[i] ? a[i] * b[i] : a[i] >>> 3;
    int sum = 0;
    for (int i = 0; i < a.length; i += species.length()) {
      VectorMask<Integer> inRange = species.indexInRange(i, a.length);
      IntVector x = IntVector.fromArray(species, a, i, inRange);
      IntVector y = IntVector.fromArray(species, b, i, inRange);
      sum += x.lanewise(VectorOperators.LSHR, 3)
                 .blend(x.mul(y), x.compare(VectorOperators.GT, y))
                 .reduceLanes(VectorOperators.ADD, inRange);
    }
    expectEquals(expected, sum);
  }

  public static void main(String[] args) {
    Random random = new Random(1);
    for (var species : java.util.List.of(IntVector.SPECIES_PREFERRED, IntVector.SPECIES_512, IntVector.SPECIES_MAX)) {
      check(species, random.ints(20_003).toArray(), random.ints(20_003).toArray());
    }
    DoubleVector reals = DoubleVector.fromArray(DoubleVector.SPECIES_256, new double[] {1, 4, 9, 16}, 0);
    expectEquals("[4.0, 3.0, 2.0, 1.0]",
        reals.sqrt().rearrange(VectorShuffle.fromValues(DoubleVector.SPECIES_256, 3, 2, 1, 0)).toString());
    expect(Math.abs(reals.lanewise(VectorOperators.SIN).lane(1) - Math.sin(4)) < 1e-15);
    expectEquals("[1, 4, 9, 16]", reals.castShape(IntVector.SPECIES_128, 0).toString());
  }
}
