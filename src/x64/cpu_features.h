#pragma once

namespace bromo::x64 {

// What generated code may use beyond x86-64-v2 (SSE4.2 and POPCNT), which it takes for granted.
struct CpuFeatures {
  bool avx;
  bool avx2;
  bool fma;
  bool bmi1;
  bool bmi2;
  bool lzcnt;
};

const CpuFeatures& cpu_features();

}  // namespace bromo::x64
