// ZipFile gives its Inflater a whole entry if that is at most 64 KiB compressed, and libdeflate inflates a
// whole stream over twice as fast as zlib. Reading ahead changes when input counts as read, which a program
// could see in an Inflater of its own but not in one of ZipFile's. So only those get a ReadAhead. Other
// inflaters, and entries that come in pieces or are damaged, go to the JDK's zlib untouched.
#include "jdk/zip/natives.h"

#include <dlfcn.h>
#include <libdeflate.h>
#include <zlib.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "jdk/zip/read_ahead.h"
#include "model/object.h"
#include "runtime/stack_walk.h"
#include "support/check.h"

namespace bromo {
namespace {

// The JDK's own form of a native. Inflater's initialiser has loaded the library.
template <typename Function>
Function* in_libzip(const char* symbol) {
  void* const function = dlsym(dlopen("libzip.so", RTLD_LAZY | RTLD_NOLOAD), symbol);
  BROMO_CHECK(function != nullptr);
  return reinterpret_cast<Function*>(function);
}

// An Inflater's address is that of a z_stream, whose `opaque` zlib leaves to us.
z_stream& stream_at(jlong address) { return *reinterpret_cast<z_stream*>(address); }
ReadAhead* read_ahead_of(jlong address) { return static_cast<ReadAhead*>(stream_at(address).opaque); }

std::span<uint8_t> bytes_of(Handle array, jint offset, jint length) {
  return array_elements<uint8_t>(*array).subspan(offset, length);
}

bool is_constructed_by_zip_file(Thread& thread) {
  std::string_view caller;
  for_each_activation(thread, [&](const Activation& activation) {
    caller = activation.method->holder->name;
    return caller == "java/util/zip/Inflater";
  });
  return caller == "java/util/zip/ZipFile$CleanableResource";
}

jlong init(JNIEnv* env, jclass holder, jboolean is_raw) {
  static auto* const original = in_libzip<decltype(init)>("Java_java_util_zip_Inflater_init");
  const jlong address = original(env, holder, is_raw);
  if (address != 0 && enter(env, is_constructed_by_zip_file)) stream_at(address).opaque = new ReadAhead;
  return address;
}

void reset(JNIEnv* env, jclass holder, jlong address) {
  static auto* const original = in_libzip<decltype(reset)>("Java_java_util_zip_Inflater_reset");
  if (ReadAhead* const ahead = read_ahead_of(address)) ahead->clear();
  original(env, holder, address);
}

void end(JNIEnv* env, jclass holder, jlong address) {
  static auto* const original = in_libzip<decltype(end)>("Java_java_util_zip_Inflater_end");
  delete read_ahead_of(address);
  original(env, holder, address);
}

jlong inflate_bytes(JNIEnv* env, jobject inflater, jlong address, Handle input, jint input_offset,
                    jint input_length, Handle output, jint output_offset, jint output_length) {
  static auto* const original =
      in_libzip<decltype(inflate_bytes)>("Java_java_util_zip_Inflater_inflateBytesBytes");
  if (ReadAhead* const ahead = read_ahead_of(address)) {
    const NativeCaller keeps_arrays_in_place(env);
    if (!ahead->has_output() && stream_at(address).total_in == 0)
      ahead->try_inflate(bytes_of(input, input_offset, input_length));
    if (ahead->has_output()) {
      const ReadAhead::Piece piece = ahead->take(bytes_of(output, output_offset, output_length));
      // As Inflater.inflate unpacks it.
      return static_cast<jlong>(piece.read | piece.written << 31 | uint64_t{piece.is_last} << 62);
    }
  }
  return original(env, inflater, address, input, input_offset, input_length, output, output_offset,
                  output_length);
}

jint update_crc(Thread& /*thread*/, Handle /*holder*/, jint crc, Handle array, jint offset, jint length) {
  return static_cast<jint>(libdeflate_crc32(crc, bytes_of(array, offset, length).data(), length));
}

// A native in JNI's own form, which runs outside the VM.
template <auto function>
constexpr VmNative inflater_native(std::string_view name) {
  return {"java/util/zip/Inflater", name, {}, [] { return reinterpret_cast<const void*>(function); }};
}

constexpr VmNative kNatives[] = {
    inflater_native<init>("init"),
    inflater_native<reset>("reset"),
    inflater_native<end>("end"),
    inflater_native<inflate_bytes>("inflateBytesBytes"),
    native<update_crc>("java/util/zip/CRC32", "updateBytes0"),
};

}  // namespace

std::span<const VmNative> zip_natives() { return kNatives; }

}  // namespace bromo
