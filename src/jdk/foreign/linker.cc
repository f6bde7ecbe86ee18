// java.lang.foreign.Linker: turns the library's description of a call into a stub.

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "jdk/foreign/natives.h"
#include "jdk/invoke/member_names.h"
#include "loading/library_objects.h"
#include "model/code_heap.h"
#include "model/root_table.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/java_calls.h"
#include "runtime/threads.h"
#include "support/immortal.h"
#include "x64/foreign_stubs.h"

namespace bromo {
namespace {

using library::classes;
using library::fields;
using x64::ForeignValue;
using x64::Storage;

template <typename T>
T read_field(Ref object, std::string_view name) {
  return get(object, library_field<T>(class_of(object), name));
}

std::vector<Storage> read_storages(Ref array) {
  std::vector<Storage> storages;
  for (int32_t i = 0; i < array_length(array); ++i) {
    const Ref storage = gc::load_element(array, i);
    storages.push_back(storage ? Storage{read_field<Storage::Kind>(storage, "type"),
                                         read_field<int32_t>(storage, "indexOrOffset")}
                               : Storage{Storage::Kind::kNone, 0});
  }
  return storages;
}

ValueType value_type_of(Ref mirror) {
  const auto* const found =
      std::find(classes.primitives.begin(), classes.primitives.end(), &mirrored_class(mirror));
  return found == classes.primitives.end()
             ? ValueType::kReference
             : stack_type(static_cast<ValueType>(found - classes.primitives.begin()));
}

std::vector<ForeignValue> read_arguments(Ref method_type, Ref storages) {
  const Ref types = get(method_type, fields.method_type_parameter_types);
  std::vector<ForeignValue> arguments;
  for (const Storage storage : read_storages(storages)) {
    arguments.push_back({value_type_of(gc::load_element(types, arguments.size())), storage});
  }
  return arguments;
}

// The placeholders among the arguments tell whether there is a return buffer, or state to capture.
jlong make_downcall(Thread& /*thread*/, Handle /*type*/, Handle method_type, Handle /*abi*/, Handle arguments,
                    Handle results, bool /*needs_buffer*/, jint /*captured*/, bool needs_transition) {
  return reinterpret_cast<jlong>(x64::generate_downcall(
      {read_arguments(*method_type, *arguments), read_storages(*results), !needs_transition}));
}

bool free_downcall(Thread& /*thread*/, Handle /*type*/, const uint8_t* stub) {
  free_code(*find_code(stub));
  return true;
}

struct Upcall {
  Ref* handle;  // The root slot of the MethodHandle to call.
  std::vector<ForeignValue> arguments;
  std::vector<Storage> results;
};

struct Upcalls {
  std::mutex mutex;
  std::unordered_map<const uint8_t*, std::unique_ptr<Upcall>> by_stub;
};

// A thread of C's own becomes a daemon Java thread at its first upcall, and stays one until it ends.
class ForeignThread {
 public:
  static Thread& attach() {
    Thread& thread = attach_current_thread();
    if (!adopt_as_java_thread(thread, "", Handle(), true).ok()) fatal("an upcall cannot attach its thread");
    thread.become_safe();
    static thread_local const ForeignThread kDetacher;
    return thread;
  }
  ~ForeignThread() {
    if (Thread::current() != nullptr) detach_current_thread();
  }
};

JavaValue to_java_value(Thread& thread, ForeignValue value, x64::UpcallState& state, const void* buffer) {
  if (value.storage.kind == Storage::Kind::kPlaceholder) return reinterpret_cast<int64_t>(buffer);
  return JavaValue::from_slot(thread, value.type, state.at(value.storage));
}

void call_handle(Thread& thread, const Upcall& upcall, x64::UpcallState& state) {
  std::array<uint64_t, 4> buffer{};
  std::vector<JavaValue> arguments;
  arguments.reserve(1 + upcall.arguments.size());
  arguments.emplace_back(Handle(thread, *upcall.handle));
  for (const ForeignValue value : upcall.arguments)
    arguments.push_back(to_java_value(thread, value, state, &buffer));

  const Ref entry = get(get(*upcall.handle, fields.method_handle_form), fields.lambda_form_entry);
  Result<JavaValue> result =
      call_method(thread, resolved_method_target(get(entry, fields.member_name_method)), arguments);
  // The library deals with what the target throws. This is an overflow on the way there, and C cannot be
  // told.
  if (!result.ok()) fatal("an upcall failed: " + describe_exception(thread.pending_exception));

  if (upcall.results.size() == 1) buffer[0] = result.value().to_slot();
  size_t position = 0;
  for (const Storage storage : upcall.results) {
    state.at(storage) = buffer[position / sizeof(uint64_t)];
    position += storage.buffer_size();
  }
}

void handle_upcall(const void* upcall, x64::UpcallState& state) {
  Thread& thread = Thread::current() != nullptr ? *Thread::current() : ForeignThread::attach();
  if (thread.activity != abi::Activity::kSafe) fatal("an upcall from a critical function");
  enter(env_of(thread), [&](Thread& self) { call_handle(self, *static_cast<const Upcall*>(upcall), state); });
}

jlong make_upcall(Thread& /*thread*/, Handle /*type*/, Handle handle, Handle /*abi*/, Handle registers) {
  auto upcall = std::make_unique<Upcall>(
      Upcall{nullptr,
             read_arguments(get(*handle, fields.method_handle_type), read_field<Ref>(*registers, "argRegs")),
             read_storages(read_field<Ref>(*registers, "retRegs"))});
  const uint8_t* const stub = x64::generate_upcall(handle_upcall, upcall.get());
  if (stub == nullptr) return 0;
  upcall->handle = new_root(RootStrength::kStrong, *handle);
  auto& upcalls = immortal<Upcalls>();
  const std::lock_guard lock(upcalls.mutex);
  upcalls.by_stub.emplace(stub, std::move(upcall));
  return reinterpret_cast<jlong>(stub);
}

bool free_upcall(Thread& /*thread*/, Handle /*type*/, const uint8_t* stub) {
  auto& upcalls = immortal<Upcalls>();
  const std::lock_guard lock(upcalls.mutex);
  const auto entry = upcalls.by_stub.extract(stub);
  if (entry.empty()) return false;
  free_root(entry.mapped()->handle);
  free_code(*find_code(stub));
  return true;
}

constexpr std::string_view kEntryPoint = "jdk/internal/foreign/abi/NativeEntryPoint";
constexpr VmNative kNatives[] = {
    native<make_downcall>(kEntryPoint, "makeDowncallStub"),
    native<free_downcall>(kEntryPoint, "freeDowncallStub0"),
    native<make_upcall>("jdk/internal/foreign/abi/UpcallLinker", "makeUpcallStub"),
    native<free_upcall>("jdk/internal/foreign/abi/UpcallStubs", "freeUpcallStub0"),
};

}  // namespace

std::span<const VmNative> linker_natives() { return kNatives; }

JVM_EXPORT jboolean JVM_IsForeignLinkerSupported() { return JNI_TRUE; }

}  // namespace bromo
