// Environments and their capabilities.

#include <array>
#include <bit>

#include "jdk/jvmti/function_table.h"
#include "model/library.h"
#include "runtime/fields.h"

namespace bromo::jvmti {
namespace {

std::atomic<Environment*> first_environment = nullptr;

// Each can be had in any phase, by any number of environments.
constexpr jvmtiCapabilities kOffered{
    .can_get_bytecodes = 1,
    .can_get_synthetic_attribute = 1,
    .can_get_owned_monitor_info = 1,
    .can_get_current_contended_monitor = 1,
    .can_redefine_classes = 1,
    .can_signal_thread = 1,
    .can_get_source_file_name = 1,
    .can_get_line_numbers = 1,
    .can_get_source_debug_extension = 1,
    .can_maintain_original_method_order = 1,
    .can_redefine_any_class = 1,
    .can_get_current_thread_cpu_time = 1,
    .can_get_thread_cpu_time = 1,
    .can_generate_all_class_hook_events = 1,
    .can_get_owned_monitor_stack_depth_info = 1,
    .can_set_native_method_prefix = 1,
    .can_retransform_classes = 1,
    .can_retransform_any_class = 1,
};

// All named capabilities lie in the first word.
uint64_t bits_of(const jvmtiCapabilities& capabilities) {
  constexpr uint64_t kNamed = (uint64_t{1} << 45) - 1;
  return std::bit_cast<std::array<uint64_t, 2>>(capabilities)[0] & kNamed;
}

jvmtiCapabilities from_bits(uint64_t bits) {
  return std::bit_cast<jvmtiCapabilities>(std::array<uint64_t, 2>{bits});
}

Status potential_capabilities(Environment& /*environment*/, jvmtiCapabilities& capabilities) {
  capabilities = kOffered;
  return {};
}

Status held_capabilities(Environment& environment, jvmtiCapabilities& capabilities) {
  capabilities = environment.held();
  return {};
}

Status add_capabilities(Environment& environment, const jvmtiCapabilities& wanted) {
  if ((bits_of(wanted) & ~bits_of(kOffered)) != 0) return JVMTI_ERROR_NOT_AVAILABLE;
  const std::lock_guard lock(environment.mutex);
  environment.capabilities = from_bits(bits_of(environment.capabilities) | bits_of(wanted));
  return {};
}

Status relinquish_capabilities(Environment& environment, const jvmtiCapabilities& unwanted) {
  const std::lock_guard lock(environment.mutex);
  environment.capabilities = from_bits(bits_of(environment.capabilities) & ~bits_of(unwanted));
  return {};
}

Status dispose(Environment& environment) {
  const std::lock_guard lock(environment.mutex);
  environment.is_disposed = true;
  environment.threads.clear();
  return {};
}

Status get_storage(Environment& environment, void*& data) {
  data = const_cast<void*>(environment.storage.load());
  return {};
}

Status set_storage(Environment& environment, const void* data) {
  environment.storage = data;
  return {};
}

Status allocate(Environment& /*environment*/, jlong size, unsigned char*& memory) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  memory = size != 0 ? static_cast<unsigned char*>(std::malloc(size)) : nullptr;
  return size == 0 || memory != nullptr ? Status() : JVMTI_ERROR_OUT_OF_MEMORY;
}

Status deallocate(Environment& /*environment*/, unsigned char* memory) {
  std::free(memory);
  return {};
}

Status set_native_prefixes(Environment& environment, jint count, char* const* prefixes) {
  TRY(require(environment.held().can_set_native_method_prefix));
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count > 0 && (prefixes == nullptr || std::count(prefixes, prefixes + count, nullptr) != 0))
    return JVMTI_ERROR_NULL_POINTER;
  const std::lock_guard lock(environment.mutex);
  environment.native_prefixes.assign(prefixes, prefixes + count);
  return {};
}

Status set_native_prefix(Environment& environment, const char* prefix) {
  return set_native_prefixes(environment, prefix != nullptr ? 1 : 0, const_cast<char* const*>(&prefix));
}

}  // namespace

Environment::PerThread Environment::state_of(Ref java_thread) {
  const std::lock_guard lock(mutex);
  const auto found = threads.find(get(java_thread, library::fields.thread_id));
  return found != threads.end() ? found->second : PerThread{};
}

void Environment::update(Ref java_thread, FunctionRef<void(PerThread&)> change) {
  const int64_t id = get(java_thread, library::fields.thread_id);
  const std::lock_guard lock(mutex);
  PerThread& state = threads[id];
  change(state);
  if (state.storage == nullptr && state.events == 0) threads.erase(id);
}

Environment& new_environment() {
  auto* const environment = new Environment();
  environment->functions = &function_table();
  std::atomic<Environment*>* link = &first_environment;
  for (Environment* last = nullptr; !link->compare_exchange_strong(last, environment); last = nullptr)
    link = &last->next;
  return *environment;
}

void for_each_environment(FunctionRef<void(Environment&)> visit) {
  for (Environment* one = first_environment; one != nullptr; one = one->next) {
    if (!one->is_disposed) visit(*one);
  }
}

void add_environment_functions(FunctionTable& table) {
  using enum When;
  bind<potential_capabilities, kLoadingOrLive>(table.GetPotentialCapabilities);
  bind<held_capabilities, kAlways>(table.GetCapabilities);
  bind<add_capabilities, kLoadingOrLive>(table.AddCapabilities);
  bind<relinquish_capabilities, kLoadingOrLive>(table.RelinquishCapabilities);
  bind<dispose, kAlways>(table.DisposeEnvironment);
  bind<get_storage, kAlways>(table.GetEnvironmentLocalStorage);
  bind<set_storage, kAlways>(table.SetEnvironmentLocalStorage);
  bind<allocate, kAlways>(table.Allocate);
  bind<deallocate, kAlways>(table.Deallocate);
  bind<set_native_prefix, kAlways>(table.SetNativeMethodPrefix);
  bind<set_native_prefixes, kAlways>(table.SetNativeMethodPrefixes);
}

}  // namespace bromo::jvmti
