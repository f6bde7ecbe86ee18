#include "support/os.h"

#include <gtest/gtest.h>

#include <cerrno>
#include <string>

#include "support/cgroup.h"
#include "support/jimage.h"
#include "support/temporary_folder.h"

namespace bromo {
namespace {

TEST(Cgroup, Version2TakesTheTightestAncestor) {
  const TemporaryFolder mount;
  mount.write("a/memory.max", "1000\n");
  mount.write("a/cpu.max", "max 100000\n");
  mount.write("a/b/memory.max", "max\n");
  mount.write("a/b/cpu.max", "250000 100000\n");
  const CgroupLimits limits = read_cgroup_limits("0::/a/b\n", mount.path());
  EXPECT_EQ(limits.memory, 1000U);
  EXPECT_EQ(limits.processors, 3U);
}

TEST(Cgroup, Version1IsFoundAtTheRootOfAContainersMount) {
  const TemporaryFolder mount;
  mount.write("memory/memory.limit_in_bytes", "4096\n");
  mount.write("cpu/cpu.cfs_quota_us", "50000\n");
  mount.write("cpu/cpu.cfs_period_us", "100000\n");
  const std::string membership = "4:memory:/docker/f00\n3:cpu,cpuacct:/docker/f00\n0::/\n";
  EXPECT_EQ(read_cgroup_limits(membership, mount.path()).memory, 4096U);
  EXPECT_EQ(read_cgroup_limits(membership, mount.path()).processors, 1U);
  mount.write("cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_FALSE(read_cgroup_limits(membership, mount.path()).processors);
}

TEST(Files, ReadingStopsAtTheLimit) {
  const TemporaryFolder folder;
  const std::string path = folder.write("f", "12345");
  EXPECT_EQ(read_file(path, 5).value_or(""), "12345");
  EXPECT_EQ(read_file(path, 4).error().number, EFBIG);
  EXPECT_EQ(MappedFile::open(folder.path()).error().number, EISDIR);
}

TEST(JImage, FindsClassesAndPackagesOfTheJdk) {
  const JImage image = JImage::open(BROMO_JDK "/lib/modules").take();
  const auto bytes = image.find("java.sql", "java/sql/Date.class");
  ASSERT_TRUE(bytes);
  EXPECT_EQ(std::string(bytes->begin(), bytes->begin() + 4), "\xCA\xFE\xBA\xBE");
  EXPECT_TRUE(image.find("java.base", "module-info.class"));
  EXPECT_FALSE(image.find("java.base", "java/sql/Date.class"));
  for (int i = 0; i < 1000; ++i) EXPECT_FALSE(image.find("java.base", "java/lang/C" + std::to_string(i)));
  EXPECT_EQ(image.module_of_package("java/lang"), "java.base");
  EXPECT_EQ(image.module_of_package("java/util/logging"), "java.logging");
  EXPECT_FALSE(image.module_of_package("java"));
  EXPECT_FALSE(image.module_of_package("java.lang"));
}

TEST(JImage, RefusesOtherAndTruncatedFiles) {
  const TemporaryFolder folder;
  const MappedFile real = MappedFile::open(BROMO_JDK "/lib/modules").take();
  for (const size_t size : {0, 10, 5000}) {
    const std::string path =
        folder.write("modules", {reinterpret_cast<const char*>(real.bytes().data()), size});
    EXPECT_EQ(JImage::open(path).error(), path + " is not a module image");
  }
}

}  // namespace
}  // namespace bromo
