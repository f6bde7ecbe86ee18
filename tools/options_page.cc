// Prints docs/options.md.
#include <unistd.h>

#include <string>
#include <string_view>

#include "support/bits.h"
#include "support/flags.h"
#include "support/foreign_flags.h"
#include "support/log.h"
#include "support/option_table.h"
#include "support/os.h"
#include "support/text.h"

namespace bromo {
namespace {

constexpr std::string_view kIntroduction = R"(# Options

<!-- Written by `./dev docs` from the tables in src/support. -->

Bromo takes HotSpot's options, from Java 8 to 25. They apply in this order, and the last one wins:
`JAVA_TOOL_OPTIONS`, the command line, `_JAVA_OPTIONS`. `-XX:VMOptionsFile=FILE` reads more from a file in
UTF-8 or UTF-16, of up to 16 MiB, where a line that starts with `#` is a comment. An unknown option stops the
VM, which suggests the nearest spelling. Sizes may end in `k`, `m`, `g` or `t`.

| Option | Meaning |
|---|---|
| `-Xms`, `-Xmx`, `-Xmn`, `-Xss` | Sizes: the heap at start and at most, the young generation, a stack (136k to 1g) |
| `-Xint`, `-Xcomp` | Only interpret; compile each method before its first call |
| `-Xverify:none`, `remote`, `all` | Verify no classes, all but the boot loader's (the default), or all |
| `-Xbootclasspath/a:PATH` | Add to the boot loader's path |
| `-D`, `-ea`, `-da`, `-esa`, `--enable-preview`, the module options | As for any `java` |
| `-XX:+AggressiveHeap` | `-XX:+UseParallelGC -XX:MaxRAMPercentage=50` |
| `-XX:MaxRAMFraction=N` | A `MaxRAMPercentage` of 100/N, and likewise `InitialRAMFraction` |
)";

constexpr std::string_view kLogging = R"(
## Logging

`-Xlog:SELECTIONS:OUTPUT:DECORATORS:filecount=N,filesize=SIZE`, where each part may be empty. For example,
`-Xlog:gc*,class+load=debug:file=vm-%p.log:time,tags`. `-Xlog:disable` drops all earlier ones.

| Part | Values |
|---|---|
| Selection | `gc+heap` is that set of tags, `gc*` every set with `gc`, `all` every set |
| Level, after `=` | `off`, `error`, `warning`, `info` (the default), `debug`, `trace` |
| Output | `stdout` (the default), `stderr`, `file=PATH`; `%p` is the process id and `%t` the time of start |
| Decorators | `time`, `utctime`, `uptime`, `timemillis`, `uptimemillis`, `timenanos`, `uptimenanos`, `hostname`, `pid`, `tid`, `level`, `tags`, or `none` |

The sets of tags:

)";

std::string default_of(const Flag& flag) {
  if (flag.type == FlagType::kBool) return flag.value_text() == "true" ? "on" : "off";
  if (flag.type == FlagType::kDouble) return fmt::format("{}", *static_cast<double*>(flag.field()));
  if (flag.type != FlagType::kSize) return flag.value_text();
  const size_t size = *static_cast<size_t*>(flag.field());
  if (size == kAnySize) return "no limit";
  return size > 0 && size % kMiB == 0 ? fmt::format("{}m", size / kMiB) : flag.value_text();
}

std::string table_of(std::string_view title, FlagPart part) {
  std::string text = fmt::format("\n## {}\n\n| `-XX:` | Default | Meaning |\n|---|---|---|\n", title);
  for (const Flag& flag : all_flags()) {
    if (flag.part != part) continue;
    std::string help(flag.help);
    for (const FlagAlias& alias : flag_aliases()) {
      if (alias.current_name == flag.name) help += fmt::format(". Older name: `{}`", alias.name);
    }
    text += fmt::format("| `{}` | {} | {} |\n", flag.name, default_of(flag), help);
  }
  return text;
}

// Adds a word to a paragraph, which is kept within 110 columns.
void append_word(std::string& text, std::string_view word) {
  const size_t column = text.size() - (text.rfind('\n') + 1);
  if (column > 0) text += column + word.size() + 3 > 110 ? '\n' : ' ';
  text += fmt::format("`{}`", word);
}

std::string foreign_flags(bool asks_for_behaviour) {
  std::string text;
  for_each_foreign_flag([&](const ForeignFlag& flag) {
    if (flag.asks_for_behaviour == asks_for_behaviour && !find_flag(flag.name)) append_word(text, flag.name);
  });
  return text;
}

std::string page() {
  std::string text(kIntroduction);
  text += table_of("Runtime", FlagPart::kVm);
  text += table_of("Heap", FlagPart::kHeap);
  text += table_of("Compiler", FlagPart::kCompiler);
  text += kLogging;
#define BROMO_LOG_TAG(tag, names) append_word(text, replace_all(names, ",", "+"));
  BROMO_LOG_TAGS(BROMO_LOG_TAG)
#undef BROMO_LOG_TAG
  text += '\n' + table_of("Java 8's logging flags", FlagPart::kLog);
  return text + fmt::format(R"(
## Flags without effect

These ask for something that Bromo does not do. Turning one on prints a warning on stderr.

<details><summary>The list</summary>

{}

</details>

These tune HotSpot's own machinery, and are accepted in silence.

<details><summary>The list</summary>

{}

</details>
)",
                            foreign_flags(true), foreign_flags(false));
}

}  // namespace
}  // namespace bromo

int main() { bromo::write_text(STDOUT_FILENO, bromo::page()); }
