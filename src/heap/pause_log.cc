#include "heap/pause_log.h"

#include <sys/resource.h>

#include <utility>

#include "support/log.h"
#include "support/os.h"

namespace bromo::gc {

std::string_view cause_name(Cause cause) {
  switch (cause) {
    case Cause::kAllocationFailure:
      return "Allocation Failure";
    case Cause::kSystemGc:
      return "System.gc()";
    case Cause::kMetadataThreshold:
      return "Metadata GC Threshold";
    case Cause::kMetadataExhausted:
      return "Metadata GC Clear Soft References";
    case Cause::kStress:
      return "Stress";
    case Cause::kRemark:
      return "Final Remark";
  }
  fatal("unknown cause of a collection");
}

PauseLog::PauseLog(unsigned id, std::string title, size_t used_before)
    : id_(id),
      title_(std::move(title)),
      used_before_(used_before),
      start_nanos_(monotonic_nanos()),
      start_time_(processor_time()) {
  BROMO_LOG(kInfo, LogTag::kGcStart, "GC({}) {}", id_, title_);
}

PauseLog::ProcessorTime PauseLog::processor_time() {
  if (!log_enabled(LogLevel::kInfo, LogTag::kGcCpu)) return {};
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {seconds(usage.ru_utime), seconds(usage.ru_stime)};
}

int64_t PauseLog::elapsed_nanos() const { return monotonic_nanos() - start_nanos_; }

void PauseLog::finish(const HeapUsage& after) const {
  const double elapsed = millis(elapsed_nanos());
  const ProcessorTime now = processor_time();
  BROMO_LOG(kInfo, LogTag::kGc, "GC({}) {} {}M->{}M({}M) {:.3f}ms", id_, title_, used_before_ / kMiB,
            after.used / kMiB, after.committed / kMiB, elapsed);
  BROMO_LOG(kInfo, LogTag::kGcCpu, "GC({}) User={:.2f}s Sys={:.2f}s Real={:.2f}s", id_,
            now.user - start_time_.user, now.system - start_time_.system, elapsed / 1000);
}

PhaseLog::PhaseLog(unsigned id, std::string_view title)
    : id_(id), title_(title), start_nanos_(monotonic_nanos()) {}

PhaseLog::~PhaseLog() {
  BROMO_LOG(kInfo, LogTag::kGcPhases, "GC({}) {} {:.3f}ms", id_, title_,
            millis(monotonic_nanos() - start_nanos_));
}

}  // namespace bromo::gc
