#include "x64/cpu_features.h"

#include <sys/platform/x86.h>

namespace bromo::x64 {

// The C library has asked already, and cpuid is slow under a hypervisor.
const CpuFeatures& cpu_features() {
  static const CpuFeatures features{.avx = CPU_FEATURE_ACTIVE(AVX),
                                    .avx2 = CPU_FEATURE_ACTIVE(AVX2),
                                    .fma = CPU_FEATURE_ACTIVE(FMA),
                                    .bmi1 = CPU_FEATURE_ACTIVE(BMI1),
                                    .bmi2 = CPU_FEATURE_ACTIVE(BMI2),
                                    .lzcnt = CPU_FEATURE_ACTIVE(LZCNT)};
  return features;
}

}  // namespace bromo::x64
