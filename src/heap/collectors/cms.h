#pragma once

#include "heap/collectors/concurrent.h"

namespace bromo::gc {

// Concurrent mark-sweep over free lists, under ParNew or Serial. Old objects move only when a cycle is too
// late or the lists are too fragmented: that is a concurrent mode failure, and Serial Old takes over.
class CmsCollector final : public ConcurrentCollector {
 public:
  CmsCollector(Host& host, const Settings& settings);

 private:
  size_t initiating_base() const override { return policy().old_limit(); }
  void collect_full(const WorldStopped& world, Cause cause, Effort effort) override;

  int full_collections_since_compaction_ = 0;
};

}  // namespace bromo::gc
