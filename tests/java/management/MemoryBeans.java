// RUN: -Xmx64m
// RUN: -Xmx64m -XX:+UseSerialGC
// RUN: -Xmx64m -XX:+UseG1GC
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.*;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

public class MemoryBeans extends Checks {
  static final int KEPT_BYTES = 8 << 20;
  static byte[] kept;

  static BlockingQueue<Notification> listenTo(List<?> beans) {
    BlockingQueue<Notification> queue = new LinkedBlockingQueue<>();
    for (Object bean : beans) ((NotificationEmitter) bean).addNotificationListener((n, unused) -> queue.add(n), null, null);
    return queue;
  }

  static MemoryPoolMXBean oldPool() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()).findAny().get();
  }

  static void collections() throws InterruptedException {
    MemoryPoolMXBean old = oldPool();
    BlockingQueue<Notification> announced = listenTo(ManagementFactory.getGarbageCollectorMXBeans());
    BlockingQueue<Notification> crossed = listenTo(List.of(ManagementFactory.getMemoryMXBean()));
    old.setCollectionUsageThreshold(KEPT_BYTES);
    kept = new byte[KEPT_BYTES];
    System.gc();

    GarbageCollectionNotificationInfo info;
    do {
      info = GarbageCollectionNotificationInfo.from((CompositeData) announced.take().getUserData());
    } while (!info.getGcCause().equals("System.gc()") || !info.getGcAction().equals("end of major GC"));
    expect(List.of(old.getMemoryManagerNames()).contains(info.getGcName()));
    expect(info.getGcInfo().getMemoryUsageAfterGc().get(old.getName()).getUsed() >= KEPT_BYTES);
    expectEquals(MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED, crossed.take().getType());
    expect(old.getCollectionUsage().getUsed() >= KEPT_BYTES);

    kept = null;
    System.gc();
    expect(old.getUsage().getUsed() < KEPT_BYTES);
    expect(old.getPeakUsage().getUsed() >= KEPT_BYTES);
    old.resetPeakUsage();
    expect(old.getPeakUsage().getUsed() < KEPT_BYTES);
    for (var collector : ManagementFactory.getPlatformMXBeans(com.sun.management.GarbageCollectorMXBean.class)) {
      if (collector.getName().equals(info.getGcName())) expect(collector.getLastGcInfo().getId() > info.getGcInfo().getId());
    }
  }

  static void flags() {
    HotSpotDiagnosticMXBean diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    expectEquals(String.valueOf(64 << 20), diagnostics.getVMOption("MaxHeapSize").getValue());
    expectEquals(VMOption.Origin.VM_CREATION, diagnostics.getVMOption("MaxHeapSize").getOrigin());
    expectEquals("true", diagnostics.getVMOption("UseCompressedOops").getValue());
    expectThrows(IllegalArgumentException.class, () -> diagnostics.getVMOption("NoSuchOption"));
    expectThrows(IllegalArgumentException.class, () -> diagnostics.setVMOption("MaxHeapSize", "1"));
    expect(diagnostics.getDiagnosticOptions().stream().allMatch(VMOption::isWriteable));

    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    for (boolean verbose : new boolean[] {true, false}) {
      memory.setVerbose(verbose);
      expectEquals(verbose, memory.isVerbose());
    }
  }

  public static void main(String[] args) throws Exception {
    collections();
    flags();
  }
}
