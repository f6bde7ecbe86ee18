// Each kernel against the obvious loop, at every length around its vector widths.

#include "x64/kernels/kernels.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace bromo::x64::kernels {
namespace {

constexpr int32_t kLongest = 70;

template <typename T>
std::vector<T> random_elements(int32_t count, uint32_t least = 0, uint32_t most = UINT32_MAX) {
  std::mt19937 random(count);
  std::uniform_int_distribution<uint32_t> range(least, most);
  std::vector<T> elements(count);
  std::generate(elements.begin(), elements.end(), [&] { return static_cast<T>(range(random)); });
  return elements;
}

// Every length, with every position in it.
template <typename Check>
void for_each_position(Check check) {
  for (int32_t count = 1; count <= kLongest; ++count) {
    for (int32_t at = 0; at < count; ++at) check(count, at);
  }
}

TEST(Kernels, CopiesOverlappingRangesInBothDirections) {
  for (int32_t count = 0; count <= kLongest; ++count) {
    for (int32_t to = 0; to <= 40; ++to) {
      std::vector<uint8_t> actual = random_elements<uint8_t>(2 * kLongest);
      std::vector<uint8_t> expected = actual;
      std::copy_n(actual.begin() + 20, count, expected.begin() + to);
      copy_primitives(&actual[20], &actual[to], count);
      ASSERT_EQ(actual, expected) << count << " bytes to " << to;
    }
  }
}

TEST(Kernels, FillsOnlyItsRange) {
  std::vector<uint16_t> chars(5, 1);
  fill_16(&chars[1], 3, -2);
  EXPECT_EQ(chars, (std::vector<uint16_t>{1, 0xfffe, 0xfffe, 0xfffe, 1}));
  std::vector<uint64_t> longs(3, 1);
  fill_64(&longs[1], 1, -1);
  EXPECT_EQ(longs, (std::vector<uint64_t>{1, UINT64_MAX, 1}));
}

TEST(Kernels, FindsTheFirstMismatch) {
  EXPECT_EQ(mismatch(nullptr, nullptr, 0, 3), -1);
  for_each_position([](int32_t count, int32_t at) {
    const std::vector<uint8_t> bytes = random_elements<uint8_t>(count);
    std::vector<uint8_t> other = bytes;
    ASSERT_EQ(equal(bytes.data(), other.data(), count), 1);
    other[at] ^= 0x80;
    other.back() ^= 1;
    ASSERT_EQ(equal(bytes.data(), other.data(), count), 0);
    ASSERT_EQ(mismatch(bytes.data(), other.data(), count, 0), at);
    ASSERT_EQ(mismatch(bytes.data(), other.data(), at, 0), -1);
    ASSERT_EQ(mismatch(bytes.data(), other.data(), count / 4, 2), at / 4 < count / 4 ? at / 4 : -1);
  });
}

template <typename T>
void check_hash(int32_t (*kernel)(const T*, int32_t, int32_t)) {
  for (int32_t count = 0; count <= 2 * kLongest; ++count) {
    const std::vector<T> elements = random_elements<T>(count);
    const uint32_t expected = std::accumulate(elements.begin(), elements.end(), 7U,
                                              [](uint32_t hash, T element) { return 31 * hash + element; });
    ASSERT_EQ(kernel(elements.data(), count, 7), static_cast<int32_t>(expected)) << count;
  }
}

TEST(Kernels, HashesAsJavaDoes) {
  check_hash(hash_signed_bytes);
  check_hash(hash_unsigned_bytes);
  check_hash(hash_shorts);
  check_hash(hash_chars);
  check_hash(hash_ints);
}

TEST(Kernels, CountsLeadingAscii) {
  for_each_position([](int32_t count, int32_t at) {
    std::vector<uint8_t> bytes = random_elements<uint8_t>(count, 0, 0x7f);
    ASSERT_EQ(count_positives(bytes.data(), count), count);
    bytes[at] = 0x80;
    ASSERT_EQ(count_positives(bytes.data(), count), at);
  });
}

TEST(Kernels, CompressesWhatItInflatedUpToTheFirstWideCharacter) {
  for_each_position([](int32_t count, int32_t at) {
    std::vector<uint8_t> bytes = random_elements<uint8_t>(count, 1, 0xff);
    std::vector<uint16_t> chars(count);
    inflate(bytes.data(), chars.data(), count);
    ASSERT_TRUE(std::equal(bytes.begin(), bytes.end(), chars.begin()));

    chars[at] = at % 2 == 0 ? 0x100 : 0x8000;
    std::vector<uint8_t> written(count);
    ASSERT_EQ(compress(chars.data(), written.data(), count), at);
    std::fill(bytes.begin() + at, bytes.end(), 0);
    ASSERT_EQ(written, bytes);

    std::vector<uint16_t> ascii(count, 0x7f);
    ascii[at] = 0x80;
    ASSERT_EQ(compress_ascii(ascii.data(), written.data(), count), at);
  });
}

TEST(Kernels, ComparesByTheFirstDifferenceAndThenByLength) {
  for_each_position([](int32_t count, int32_t at) {
    const std::vector<uint8_t> latin1(count, 0xf0);
    const std::vector<uint16_t> utf16(count, 0xf0);
    std::vector<uint8_t> lower = latin1;
    std::vector<uint16_t> higher = utf16;
    lower[at] = 0x10;
    higher[at] = 0xf0f0;
    ASSERT_EQ(compare_latin1(latin1.data(), count, lower.data(), count), 0xe0);
    ASSERT_EQ(compare_latin1(latin1.data(), count, lower.data(), at), count - at);
    ASSERT_EQ(compare_utf16(utf16.data(), count, higher.data(), count), -0xf000);
    ASSERT_EQ(compare_latin1_utf16(latin1.data(), count, higher.data(), count), -0xf000);
    ASSERT_EQ(compare_latin1_utf16(latin1.data(), at, higher.data(), count), at - count);
  });
}

template <typename Char, typename IndexOf, typename IndexOfChar>
void check_searches(IndexOf index_of, IndexOfChar index_of_char) {
  const std::vector<Char> text = random_elements<Char>(300, 0xfd, 0xff);
  const auto expected = [&](const std::vector<Char>& word, int32_t from, int32_t end) {
    if (from >= end) return -1;
    const auto found = std::search(text.begin() + from, text.begin() + end, word.begin(), word.end());
    return found == text.begin() + end ? -1 : static_cast<int32_t>(found - text.begin());
  };
  for (int32_t length = 1; length <= 6; ++length) {
    const std::vector<Char> word(text.begin() + 200, text.begin() + 200 + length);
    for (int32_t from = 0; from < 300; from += 7) {
      for (int32_t end = 0; end <= 300; end += 3) {
        ASSERT_EQ(index_of(text.data(), end, word.data(), length, from), expected(word, from, end));
        ASSERT_EQ(index_of_char(text.data(), word[0], from, end), expected({word[0]}, from, end));
        ASSERT_EQ(index_of_char(text.data(), 'x', from, end), -1);
      }
    }
  }
}

TEST(Kernels, FindsTheFirstMatchWithinTheRange) {
  check_searches<uint8_t>(index_of_latin1, index_of_latin1_char);
  check_searches<uint16_t>(index_of_utf16, index_of_utf16_char);
}

}  // namespace
}  // namespace bromo::x64::kernels
