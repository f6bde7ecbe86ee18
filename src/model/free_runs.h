#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace bromo {

// The free runs of some numbered units, merged with their neighbours, and taken by best fit.
class FreeRuns {
 public:
  void add(uint32_t start, uint32_t length) {
    auto after = by_start_.lower_bound(start);
    if (after != by_start_.end() && after->first == start + length) {
      length += after->second;
      after = remove(after);
    }
    if (after != by_start_.begin()) {
      if (const auto before = std::prev(after); before->first + before->second == start) {
        start = before->first;
        length += before->second;
        remove(before);
      }
    }
    by_start_.emplace(start, length);
    by_length_.emplace(length, start);
  }

  // The start of a run, if any is long enough.
  std::optional<uint32_t> take(uint32_t length) {
    const auto fit = by_length_.lower_bound({length, 0});
    if (fit == by_length_.end()) return std::nullopt;
    const auto [available, start] = *fit;
    remove(by_start_.find(start));
    if (available > length) add(start + length, available - length);
    return start;
  }

 private:
  using ByStart = std::map<uint32_t, uint32_t>;

  ByStart::iterator remove(ByStart::iterator run) {
    by_length_.erase({run->second, run->first});
    return by_start_.erase(run);
  }

  ByStart by_start_;
  std::set<std::pair<uint32_t, uint32_t>> by_length_;
};

}  // namespace bromo
