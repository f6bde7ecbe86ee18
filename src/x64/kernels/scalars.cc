#include <chrono>
#include <cmath>

#include "heap/access.h"
#include "runtime/allocation.h"
#include "runtime/thread.h"
#include "x64/kernels/kernels.h"

namespace bromo::x64::kernels {
namespace {

template <typename Clock, typename Unit>
int64_t now() {
  return std::chrono::floor<Unit>(Clock::now().time_since_epoch()).count();
}

}  // namespace

float float_remainder(float dividend, float divisor) { return std::fmod(dividend, divisor); }
double double_remainder(double dividend, double divisor) { return std::fmod(dividend, divisor); }

int32_t identity_hash(Ref object) { return object ? bromo::identity_hash(*Thread::current(), object) : 0; }

int64_t nano_time() { return now<std::chrono::steady_clock, std::chrono::nanoseconds>(); }
int64_t current_time_millis() { return now<std::chrono::system_clock, std::chrono::milliseconds>(); }

abi::Slot load_referent(Ref reference) { return gc::load_referent(reference).bits(); }
int32_t refers_to(Ref reference, Ref object) { return gc::refers_to(reference, object) ? 1 : 0; }

}  // namespace bromo::x64::kernels
