#pragma once

#include "heap/collectors/concurrent.h"
#include "heap/free_list_generation.h"

namespace bromo::gc {

// Concurrent mark-sweep over free lists, under ParNew or Serial. Old objects move only when a cycle is too
// late or the lists are too fragmented: that is a concurrent mode failure, and Serial Old takes over.
//
// Marking is by incremental update (Printezis and Detlefs, 2000), which needs no barrier but the card mark: a
// marked object that changes has a dirty card and is scanned again, first while precleaning and finally in
// the remark pause, which also traces from the roots through the young generation.
class CmsCollector final : public ConcurrentCollector {
 public:
  CmsCollector(Host& host, const Settings& settings);

 private:
  size_t initiating_base() const override { return policy().old_limit(); }
  void collect_full(const WorldStopped& world, Cause cause, Effort effort) override;

  const MarkStartTops* watch_stores(const WorldStopped& world) override;
  bool mark_concurrently() override { return rescan_cards(nullptr); }
  void complete_marking(const WorldStopped& world) override;
  void abandon_marking(const WorldStopped& world) override;
  // `world` is null while the program runs. False if it yielded.
  bool rescan_cards(const WorldStopped* world);

  FreeListGeneration& lists_ = static_cast<FreeListGeneration&>(old());
  int full_collections_since_compaction_ = 0;
};

}  // namespace bromo::gc
