#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace bromo {

// The tightest limits of a control group and its ancestors.
struct CgroupLimits {
  std::optional<size_t> memory;
  std::optional<size_t> processors;  // The quota of processor time, rounded up.
};

// `membership` is the text of /proc/self/cgroup, in version 1, 2 or a mix. `mount` is /sys/fs/cgroup.
CgroupLimits read_cgroup_limits(std::string_view membership, std::string_view mount);

}  // namespace bromo
