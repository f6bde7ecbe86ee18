#pragma once

namespace bromo {

// The one T of the process, made at first use and never destroyed, since daemon threads run on during exit.
template <typename T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace bromo
