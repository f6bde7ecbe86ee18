#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include "support/compiler_options.h"
#include "support/flags.h"
#include "support/heap_options.h"
#include "support/log.h"
#include "support/option_sources.h"
#include "support/temporary_folder.h"
#include "support/text.h"
#include "support/vm_options.h"

namespace bromo {
namespace {

using Strings = std::vector<std::string>;

class Options : public testing::Test {
 protected:
  void SetUp() override {
    unsetenv("JAVA_TOOL_OPTIONS");
    unsetenv("_JAVA_OPTIONS");
  }
  void TearDown() override {
    SetUp();
    reset_options();
    configure_log("disable").take();
  }

  // The error, or nothing.
  std::string parse(const std::vector<std::string_view>& arguments, bool ignore_unrecognized = false) {
    reset_options();
    testing::internal::CaptureStderr();
    Result<void, std::string> result = parse_options(arguments, ignore_unrecognized);
    printed = testing::internal::GetCapturedStderr();
    return result.error();
  }
  std::string parse_line(std::string_view line) { return parse(split(line, ' ')); }

  std::string printed;
  TemporaryFolder folder;
};

TEST_F(Options, SizesSetTheirFlagsAndTheLastOneWins) {
  ASSERT_EQ(parse_line("-Xmx1g -Xms0x100000 -Xmn64M -Xmx3G -Xss257k"), "");
  EXPECT_EQ(heap_options().max_heap_size, 3 * kGiB);
  EXPECT_EQ(heap_options().initial_heap_size, kMiB);
  EXPECT_EQ(heap_options().max_new_size, 64 * kMiB);
  EXPECT_EQ(vm_options().thread_stack_size, 260 * kKiB);
  EXPECT_TRUE(was_set(&heap_options().max_heap_size));
  EXPECT_FALSE(was_set(&heap_options().survivor_ratio));
}

TEST_F(Options, OlderNamesReachTodaysFlags) {
  ASSERT_EQ(parse_line("-XX:MaxPermSize=128m -XX:MaxRAMFraction=8 -Xint -XX:ActiveProcessorCount=7"), "");
  EXPECT_EQ(vm_options().max_metaspace_size, 128 * kMiB);
  EXPECT_EQ(heap_options().max_ram_percentage, 12.5);
  EXPECT_FALSE(compiler_options().use_compiler);
  EXPECT_EQ(processor_count(), 7);
  ASSERT_EQ(parse_line("-XX:-BytecodeVerificationRemote"), "");
  EXPECT_EQ(vm_options().verify_mode, VerifyMode::kNone);
}

TEST_F(Options, BadOptionsNameTheirFault) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"-Xfoo", "Unrecognized option: -Xfoo"},
      {"--foo", "Unrecognized option: --foo"},
      {"-Xshare:foo", "Unrecognized option: -Xshare:foo"},
      {"-Xmx1q", "Invalid maximum heap size: -Xmx1q"},
      {"-Xmx0", "Invalid maximum heap size: -Xmx0"},
      {"-Xms99999999999t", "Invalid initial heap size: -Xms99999999999t"},
      {"-Xss1k", "The Java thread stack size specified is too small. Specify at least 136k"},
      {"-XX:Foo=1", "Unrecognized VM option 'Foo=1'"},
      {"-XX:+UseG1Gc", "Unrecognized VM option 'UseG1Gc'\nDid you mean '(+/-)UseG1GC'?"},
      {"-XX:MaxHeepSize=1g", "Unrecognized VM option 'MaxHeepSize=1g'\nDid you mean 'MaxHeapSize=<value>'?"},
      {"-XX:UseG1GC", "Missing +/- setting for VM option 'UseG1GC'"},
      {"-XX:+MaxHeapSize", "Unexpected +/- setting in VM option 'MaxHeapSize'"},
      {"-XX:MaxInlineLevel=many", "Improperly specified VM option 'MaxInlineLevel=many'"},
      {"-XX:MaxRAMPercentage=nan", "Improperly specified VM option 'MaxRAMPercentage=nan'"},
      {"-XX:MaxRAMPercentage=200",
       "double MaxRAMPercentage=200 is outside the allowed range [ 0 ... 100 ]\n"
       "Improperly specified VM option 'MaxRAMPercentage=200'"},
      {"-Xlog:gc=loud", "Invalid -Xlog option '-Xlog:gc=loud': Invalid level 'loud' in log selection."},
      {"--patch-module=m", "Missing '=' in --patch-module specification"},
  };
  for (const auto& [option, message] : cases) EXPECT_EQ(parse({option}), message);
}

TEST_F(Options, OnlyUnknownNamesCanBeIgnored) {
  EXPECT_EQ(parse_line("-XX:+Foo -Xfoo -XX:+IgnoreUnrecognizedVMOptions"), "");
  EXPECT_NE(parse_line("-XX:+IgnoreUnrecognizedVMOptions -Xmx1q"), "");
  EXPECT_EQ(parse({"-Xfoo", "_hook"}, /*ignore_unrecognized=*/true), "");
  EXPECT_NE(parse({"-foo"}, /*ignore_unrecognized=*/true), "");
}

TEST_F(Options, MissingBehaviourDrawsAWarningButTuningDoesNot) {
  ASSERT_EQ(parse_line("-XX:+DTraceMethodProbes"), "");
  EXPECT_EQ(printed, "Bromo warning: -XX:+DTraceMethodProbes is not supported, and has no effect\n");
  ASSERT_EQ(parse_line("-XX:-DTraceMethodProbes -XX:NativeMemoryTracking=off -XX:-UseBiasedLocking "
                       "-XX:StringTableSize=1000003"),
            "");
  EXPECT_EQ(printed, "");
}

TEST_F(Options, ModuleOptionsBecomeProperties) {
  ASSERT_EQ(parse_line("--add-opens=a/b=c --add-modules=m --add-opens=d/e=f --module-path=x --module-path=y "
                       "--patch-module=m=p:q -Xbootclasspath/a:u:v -Xbootclasspath/a:w "
                       "-XX:MaxDirectMemorySize=1k -Djdk.module.path=z -Djdk.module.main=m"),
            "");
  EXPECT_EQ(vm_options().property("jdk.module.addopens.0"), "a/b=c");
  EXPECT_EQ(vm_options().property("jdk.module.addopens.1"), "d/e=f");
  EXPECT_EQ(vm_options().property("jdk.module.addmods.0"), "m");
  EXPECT_EQ(vm_options().property("jdk.module.path"), "y");
  EXPECT_EQ(vm_options().property("jdk.module.main"), "m");
  EXPECT_EQ(vm_options().property("jdk.boot.class.path.append"), "u:v:w");
  EXPECT_EQ(vm_options().property("sun.nio.MaxDirectMemorySize"), "1024");
  EXPECT_EQ(vm_options().module_patches.at(0).path, "p:q");
}

TEST_F(Options, APropertyKeepsItsLastValue) {
  ASSERT_EQ(parse_line("-Djava.class.path=. -Da=1 -Db -Da=2=3 -Dsun.java.command=Main"), "");
  EXPECT_EQ(vm_options().properties.size(), 4U);
  EXPECT_EQ(vm_options().property("a"), "2=3");
  EXPECT_EQ(vm_options().property("b"), "");
  EXPECT_EQ(vm_options().arguments, (Strings{"-Da=1", "-Db", "-Da=2=3"}));
}

TEST_F(Options, AssertionsAndAgents) {
  ASSERT_EQ(parse_line("-ea -da:a.b... -enableassertions:a.b.C -javaagent:a.jar=x -agentpath:/l.so=y=z"), "");
  const VmOptions& options = vm_options();
  EXPECT_TRUE(options.user_assertions && !options.system_assertions);
  ASSERT_EQ(options.assertion_directives.size(), 2U);
  EXPECT_EQ(options.assertion_directives[0].name, "a.b");
  EXPECT_TRUE(options.assertion_directives[0].is_package && !options.assertion_directives[0].enabled);
  EXPECT_TRUE(!options.assertion_directives[1].is_package && options.assertion_directives[1].enabled);
  ASSERT_EQ(options.agents.size(), 2U);
  EXPECT_EQ(options.agents[0].options, "a.jar=x");
  EXPECT_EQ(options.agents[1].library, "/l.so");
  EXPECT_EQ(options.agents[1].options, "y=z");
}

TEST_F(Options, TheEnvironmentSurroundsTheCommandLine) {
  setenv("JAVA_TOOL_OPTIONS", "-Da='x y' -Db=1", 1);
  setenv("_JAVA_OPTIONS", "-Dc=3", 1);
  ASSERT_EQ(parse_line("-Db=2 -Dc=2"), "");
  EXPECT_EQ(vm_options().arguments, (Strings{"-Da=x y", "-Db=1", "-Db=2", "-Dc=2", "-Dc=3"}));
  EXPECT_EQ(printed, "Picked up JAVA_TOOL_OPTIONS: -Da='x y' -Db=1\nPicked up _JAVA_OPTIONS: -Dc=3\n");
  setenv("JAVA_TOOL_OPTIONS", "-Da='x", 1);
  EXPECT_EQ(parse({}), "Unmatched quote in JAVA_TOOL_OPTIONS");
}

TEST_F(Options, FilesMayComeFromWindowsEditors) {
  const std::u16string wide = u"\uFEFF# it's a comment\r\n-Da=\"é 😀\"\r\n-Xmx1g\r\n";
  for (const std::string_view contents :
       {std::string_view("\xEF\xBB\xBF# it's a comment\r\n-Da=\"é 😀\"\r\n-Xmx1g\r\n"),
        std::string_view(reinterpret_cast<const char*>(wide.data()), 2 * wide.size())}) {
    ASSERT_EQ(parse({"-XX:VMOptionsFile=" + folder.write("options", contents)}), "");
    EXPECT_EQ(vm_options().arguments, (Strings{"-Da=é 😀", "-Xmx1g"}));
  }
  ASSERT_EQ(parse({"-XX:Flags=" + folder.write("flags", "+ReduceSignalUsage\r\n")}), "");
  EXPECT_TRUE(vm_options().reduce_signal_usage);
}

TEST_F(Options, AFileMustExistAndMayNotNest) {
  const std::string option = "-XX:VMOptionsFile=" + folder.path("f");
  EXPECT_TRUE(parse({option}).starts_with("Could not open options file"));
  folder.write("f", '"' + option + '"');
  EXPECT_TRUE(parse({option}).ends_with("may not refer to another options file"));
}

TEST_F(Options, Java8LoggingFlagsConfigureTheLog) {
  ASSERT_EQ(parse({"-XX:+PrintGCDetails", "-XX:-PrintGCTimeStamps", "-Xloggc:" + folder.path("a:b.log")}),
            "");
  BROMO_LOG(kInfo, LogTag::kGcHeap, "full");
  EXPECT_EQ(folder.read("a:b.log"), "[info][gc,heap] full\n");
}

TEST_F(Options, ListingsShowValuesAndOrigins) {
  ASSERT_EQ(parse_line("-Xrs -Xmx1m"), "");
  EXPECT_EQ(describe_set_flags(), "-XX:MaxHeapSize=1048576 -XX:+ReduceSignalUsage \n");
  const std::string listing = describe_all_flags();
  const std::string line = listing.substr(listing.find("size_t MaxHeapSize"));
  EXPECT_EQ(split_options(line.substr(0, line.find('\n')), "").take(),
            (Strings{"size_t", "MaxHeapSize", "=", "1048576", "{product}", "{command", "line}"}));
}

TEST_F(Options, EachRowHasItsOwnName) {
  std::set<std::string_view> names;
  for (const Flag& flag : all_flags()) EXPECT_TRUE(names.insert(flag.name).second) << flag.name;
}

TEST_F(Options, QuotedTextSurvivesSplitting) {
  EXPECT_TRUE(rc::check([](const Strings& options) {
    std::string text;
    for (const std::string& option : options) text += " '" + replace_all(option, "'", "'\"'\"'") + "'";
    RC_ASSERT(split_options(text, "").take() == options);
  }));
}

}  // namespace
}  // namespace bromo
