#include "support/cgroup.h"

#include <string>
#include <vector>

#include "support/bits.h"
#include "support/format.h"
#include "support/os.h"
#include "support/text.h"

namespace bromo {
namespace {

std::string first_line(std::string_view folder, std::string_view name) {
  const std::string text = read_file(fmt::format("{}/{}", folder, name), kPageSize).value_or("");
  return text.substr(0, text.find('\n'));
}

// "max" and -1, which mean no limit, do not parse.
std::optional<size_t> processors_for(std::string_view quota_text, std::string_view period_text) {
  const std::optional<size_t> quota = parse_number<size_t>(quota_text);
  const std::optional<size_t> period = parse_number<size_t>(period_text);
  if (!quota || !period || *period == 0) return std::nullopt;
  return (*quota + *period - 1) / *period;
}

void tighten(std::optional<size_t>& limit, std::optional<size_t> candidate) {
  if (candidate && *candidate > 0 && (!limit || *candidate < *limit)) limit = candidate;
}

// A container often has its own group mounted as the root, under a path that only its host can see.
// Trying every ancestor covers that too.
std::vector<std::string> group_and_ancestors(std::string_view root, std::string_view group) {
  std::vector<std::string> folders = {std::string(root)};
  for (const std::string_view name : split(group, '/')) {
    folders.push_back(fmt::format("{}/{}", folders.back(), name));
  }
  return folders;
}

}  // namespace

CgroupLimits read_cgroup_limits(std::string_view membership, std::string_view mount) {
  CgroupLimits limits;
  for (std::string_view line : split(membership, '\n')) {
    take_until(line, ':');
    const std::vector<std::string_view> controllers = split(take_until(line, ':'), ',');
    if (controllers.empty()) {
      for (const std::string& folder : group_and_ancestors(mount, line)) {
        tighten(limits.memory, parse_number<size_t>(first_line(folder, "memory.max")));
        const std::string bandwidth = first_line(folder, "cpu.max");
        std::string_view period = bandwidth;
        const std::string_view quota = take_until(period, ' ');
        tighten(limits.processors, processors_for(quota, period));
      }
    }
    for (const std::string_view controller : controllers) {
      for (const std::string& folder : group_and_ancestors(fmt::format("{}/{}", mount, controller), line)) {
        if (controller == "memory") {
          tighten(limits.memory, parse_number<size_t>(first_line(folder, "memory.limit_in_bytes")));
        } else if (controller == "cpu") {
          tighten(limits.processors, processors_for(first_line(folder, "cpu.cfs_quota_us"),
                                                    first_line(folder, "cpu.cfs_period_us")));
        }
      }
    }
  }
  return limits;
}

}  // namespace bromo
