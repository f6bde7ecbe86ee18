#include "support/log.h"

#include <gtest/gtest.h>

#include <string>

#include "support/temporary_folder.h"

namespace bromo {
namespace {

class Log : public testing::Test {
 protected:
  void SetUp() override { configure_log("disable").take(); }
  void TearDown() override { SetUp(); }

  std::string log_to_file(std::string_view selections, std::string_view rest) const {
    return configure_log(fmt::format("{}:file={}:{}", selections, folder.path("log"), rest)).error();
  }

  TemporaryFolder folder;
};

TEST_F(Log, SelectsWholeSetsUnlessStarred) {
  ASSERT_EQ(log_to_file("gc,class*=debug,class+init=off", ""), "");
  EXPECT_TRUE(log_enabled(LogLevel::kInfo, LogTag::kGc));
  EXPECT_FALSE(log_enabled(LogLevel::kDebug, LogTag::kGc));
  EXPECT_FALSE(log_enabled(LogLevel::kInfo, LogTag::kGcHeap));
  EXPECT_TRUE(log_enabled(LogLevel::kDebug, LogTag::kClassLoad));
  EXPECT_FALSE(log_enabled(LogLevel::kError, LogTag::kClassInit));
}

TEST_F(Log, EvaluatesNothingWhenOff) {
  int evaluations = 0;
  BROMO_LOG(kInfo, LogTag::kGc, "{}", ++evaluations);
  EXPECT_EQ(evaluations, 0);
}

TEST_F(Log, PadsColumnsAndDecoratesEveryLine) {
  ASSERT_EQ(log_to_file("gc*", "tags,l"), "");
  BROMO_LOG(kInfo, LogTag::kGcInit, "{:.1f}", 1.5);
  BROMO_LOG(kInfo, LogTag::kGc, "{}", "%s {}\nforged");
  EXPECT_EQ(folder.read("log"), "[info][gc,init] 1.5\n[info][gc     ] %s {}\n[info][gc     ] forged\n");
}

TEST_F(Log, KeepsAnEarlierFileAndRotatesFullOnes) {
  folder.write("log", "earlier\n");
  ASSERT_EQ(log_to_file("gc", "none:filecount=2,filesize=8"), "");
  for (const char* text : {"one", "two", "end"}) BROMO_LOG(kInfo, LogTag::kGc, "{}", text);
  EXPECT_EQ(folder.read("log.0"), "earlier\n");
  EXPECT_EQ(folder.read("log.1"), "one\ntwo\n");
  EXPECT_EQ(folder.read("log"), "end\n");
}

TEST_F(Log, RefusesMistakes) {
  EXPECT_EQ(log_to_file("gk", ""), "Invalid tag 'gk' in log selection.");
  EXPECT_EQ(log_to_file("gc", "date"), "Invalid decorator 'date'.");
  EXPECT_TRUE(log_to_file("gc", ":filecount=x").starts_with("Invalid option 'filecount=x'"));
  EXPECT_TRUE(configure_log("gc:" + folder.path("no/log")).error().ends_with("No such file or directory"));
  EXPECT_EQ(log_to_file("cds=off", ""), "");
}

}  // namespace
}  // namespace bromo
