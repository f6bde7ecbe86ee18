#include <cerrno>
#include <cstdint>
#include <thread>

struct Mixed {
  double real;
  int64_t whole;
};

struct Large {
  int64_t parts[5];
};

extern "C" {

double weigh(int8_t a, float b, int64_t c, int32_t d, int16_t e, int64_t f, int64_t g, int32_t h, double i) {
  return a + 2.0 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

Mixed swap_mixed(Mixed value) { return {static_cast<double>(value.whole), static_cast<int64_t>(value.real)}; }

Large reverse_large(Large value) {
  return {value.parts[4], value.parts[3], value.parts[2], value.parts[1], value.parts[0]};
}

float fail_with(int32_t* error) {
  errno = (*error)++;
  return 1.5F;
}

int64_t call_on_new_thread(Mixed (*function)(Mixed)) {
  Mixed value{1, 2};
  std::thread([&] { value = function(function(value)); }).join();
  return static_cast<int64_t>(value.real) * 100 + value.whole;
}
}
