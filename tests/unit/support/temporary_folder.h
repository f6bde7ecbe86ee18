#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "support/bits.h"
#include "support/check.h"
#include "support/os.h"

namespace bromo {

class TemporaryFolder {
 public:
  TemporaryFolder() { BROMO_CHECK(mkdtemp(path_.data()) != nullptr); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }
  std::string path(std::string_view name) const { return path_ + "/" + std::string(name); }

  std::string write(std::string_view name, std::string_view contents) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
  }

  std::string read(std::string_view name) const { return read_file(path(name), kMiB).value_or("(missing)"); }

 private:
  std::string path_ = testing::TempDir() + "brömo test XXXXXX";
};

}  // namespace bromo
