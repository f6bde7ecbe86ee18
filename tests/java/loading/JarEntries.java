import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** ZipFile's entries are inflated by libdeflate and a program's own streams by zlib. The two must agree. */
public class JarEntries extends Checks {
  static final Random random = new Random(1);

  static byte[] text(int length, int alphabet) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) bytes[i] = (byte) random.nextInt(alphabet);
    return bytes;
  }

  static byte[] deflate(byte[] bytes) {
    try (Deflater deflater = new Deflater(6, true)) {
      deflater.setInput(bytes);
      deflater.finish();
      byte[] stream = new byte[2 * bytes.length + 64];
      return Arrays.copyOf(stream, deflater.deflate(stream));
    }
  }

  // Stores each stream as it is, then marks it as deflated in the directory.
  static ZipFile zipOf(byte[][] streams) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var zip = new ZipOutputStream(bytes)) {
      for (int i = 0; i < streams.length; i++) {
        CRC32 crc = new CRC32();
        crc.update(streams[i]);
        ZipEntry entry = new ZipEntry("e" + i);
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(streams[i].length);
        entry.setCrc(crc.getValue());
        zip.putNextEntry(entry);
        zip.write(streams[i]);
      }
    }
    ByteBuffer file = ByteBuffer.wrap(bytes.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0, at = file.getInt(file.limit() - 6); i < streams.length; i++) {
      file.putShort(at + 10, (short) ZipEntry.DEFLATED);
      at += 46 + file.getShort(at + 28) + file.getShort(at + 30);
    }
    return new ZipFile(Files.write(Files.createTempFile(Path.of("."), "", ".zip"), file.array()).toFile());
  }

  // The contents, or the class of the exception.
  static Object outcome(InputStream in, int pieceSize) {
    var contents = new ByteArrayOutputStream();
    byte[] piece = new byte[pieceSize + 1];
    try (in) {
      for (int count; (count = in.read(piece, 1, pieceSize)) >= 0;) contents.write(piece, 1, count);
      return ByteBuffer.wrap(contents.toByteArray());
    } catch (IOException e) {
      return e.getClass();
    }
  }

  static void expectAgreement(byte[]... streams) throws IOException {
    try (ZipFile zip = zipOf(streams)) {
      for (int i = 0; i < streams.length; i++) {
        try (InputStream abandoned = zip.getInputStream(zip.getEntry("e0"))) {
          abandoned.read();
        }
        // ZipFile, too, adds a zero byte.
        var padded = new ByteArrayInputStream(Arrays.copyOf(streams[i], streams[i].length + 1));
        try (Inflater own = new Inflater(true)) {
          expectEquals(outcome(new InflaterInputStream(padded, own), 4096),
              outcome(zip.getInputStream(zip.getEntry("e" + i)), 1 << random.nextInt(14)));
        }
      }
    }
  }

  static void checksums() {
    CRC32 crc = new CRC32();
    crc.update("-12345".getBytes(), 1, 5);
    crc.update(new byte[0]);
    crc.update("6789".getBytes());
    expectEquals(0xcbf43926L, crc.getValue());
  }

  public static void main(String[] args) throws IOException {
    byte[] usual = deflate(text(600, 20));
    expectAgreement(usual, deflate(new byte[0]), deflate(text(1, 5)), deflate(text(3000, 256)),
        deflate(new byte[100_000]), deflate(text(200_000, 64)), Arrays.copyOf(usual, usual.length + 9));

    byte[][] cut = new byte[usual.length][];
    Arrays.setAll(cut, i -> Arrays.copyOf(usual, usual.length - i));
    expectAgreement(cut);

    byte[][] damaged = new byte[2000][];
    Arrays.setAll(damaged, _ -> usual.clone());
    for (int i = 1; i < damaged.length; i++) damaged[i][random.nextInt(usual.length)] ^= 1 << random.nextInt(8);
    expectAgreement(damaged);
    checksums();
  }
}
