import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/** A loader of classes that are stored encrypted: ./dev run examples/encrypted-classes/Vault.java */
public class Vault extends ClassLoader {
  private static final int NONCE_BYTES = 12;

  private final Map<String, byte[]> sealedClasses;
  private final SecretKey key;

  Vault(Map<String, byte[]> sealedClasses, SecretKey key) {
    super("vault", getPlatformClassLoader());
    this.sealedClasses = sealedClasses;
    this.key = key;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    byte[] sealed = sealedClasses.get(name);
    if (sealed == null) throw new ClassNotFoundException(name);
    try {
      byte[] bytes = cipher(Cipher.DECRYPT_MODE, key, sealed).doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES);
      return defineClass(name, bytes, 0, bytes.length);
    } catch (GeneralSecurityException e) {
      throw new ClassNotFoundException(name + " cannot be decrypted", e);
    }
  }

  /** A random nonce, then the encrypted bytes with their authentication tag. */
  static byte[] seal(byte[] bytes, SecretKey key) throws GeneralSecurityException {
    byte[] nonce = new byte[NONCE_BYTES];
    new SecureRandom().nextBytes(nonce);
    byte[] encrypted = cipher(Cipher.ENCRYPT_MODE, key, nonce).doFinal(bytes);
    return ByteBuffer.allocate(NONCE_BYTES + encrypted.length).put(nonce).put(encrypted).array();
  }

  private static Cipher cipher(int mode, SecretKey key, byte[] nonce) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(128, nonce, 0, NONCE_BYTES));
    return cipher;
  }

  public static class Secret implements Runnable {
    @Override
    public void run() {
      System.out.println("Secret runs in loader " + getClass().getClassLoader().getName());
    }
  }

  public static void main(String[] args) throws Exception {
    String name = "Vault$Secret";
    KeyGenerator keys = KeyGenerator.getInstance("AES");
    SecretKey key = keys.generateKey();
    Map<String, byte[]> sealed;
    try (InputStream plain = Vault.class.getResourceAsStream(name + ".class")) {
      sealed = Map.of(name, seal(plain.readAllBytes(), key));
    }

    ((Runnable) new Vault(sealed, key).loadClass(name).getConstructor().newInstance()).run();
    try {
      new Vault(sealed, keys.generateKey()).loadClass(name);
    } catch (ClassNotFoundException e) {
      System.out.println("With another key: " + e.getMessage());
    }
  }
}
