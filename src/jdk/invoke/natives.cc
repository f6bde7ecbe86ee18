#include "jdk/invoke/natives.h"

#include <array>
#include <string_view>

#include "jdk/entry.h"
#include "jdk/invoke/member_names.h"
#include "loading/library_objects.h"
#include "loading/observer.h"
#include "runtime/boxes.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/strings.h"

namespace bromo {
namespace {

constexpr int32_t kUnconditionalLookup = 0x20;

Result<void> init(Thread& thread, Handle /*natives*/, Handle member, Handle reflected) {
  return initialize_member_name(thread, member, reflected);
}

Result<void> expand(Thread& thread, Handle /*natives*/, Handle member) {
  return expand_member_name(thread, member);
}

Result<Handle> resolve(Thread& thread, Handle /*natives*/, Handle member, Handle caller, int32_t lookup_mode,
                       bool is_speculative) {
  // The public lookup's class is a stand-in, whose loader must gain no constraints. The library then checks
  // access by itself.
  const bool has_caller = caller && (lookup_mode & kUnconditionalLookup) == 0;
  if (resolve_member_name(thread, member, has_caller ? &mirrored_class(*caller) : nullptr).ok())
    return member;
  if (!is_speculative || !exception_is(thread, kLinkageError)) return Thrown{};
  take_exception(thread);
  return Handle();
}

Result<Field*> resolved_field(Thread& thread, Handle member, bool is_static) {
  Field* field = field_of_member_name(*member);
  if (field != nullptr && field->flags.is_static() == is_static) return field;
  return throw_new(thread, kInternalError, "{} field required", is_static ? "static" : "non-static");
}

template <bool is_static>
Result<int64_t> field_offset(Thread& thread, Handle /*natives*/, Handle member) {
  const Field* field = TRY(resolved_field(thread, member, is_static));
  return field->offset;
}

Result<Class*> static_field_base(Thread& thread, Handle /*natives*/, Handle member) {
  const Field* field = TRY(resolved_field(thread, member, /*is_static=*/true));
  return field->holder;
}

// For the library's assertions: {offset, holder} of a field, or {dispatch index or -1, member} of a method.
Result<Handle> member_vm_info(Thread& thread, Handle /*natives*/, Handle member) {
  const Field* field = field_of_member_name(*member);
  int64_t index = -1;
  if (field != nullptr) {
    index = field->offset;
  } else if (member_name_dispatches(*member)) {
    index = method_of_member_name(*member)->dispatch_index;
  }
  return new_array_of(thread, *library::classes.object, 2, [&](size_t i) -> Result<Handle> {
    if (i == 0) return box(thread, {ValueType::kLong, index});
    return field != nullptr ? mirror_of(thread, *field->holder) : member;
  });
}

// For an assertion that both sides agree on the constants. The list ends when `name_box` is left empty.
Result<int32_t> named_constant(Thread& thread, Handle /*natives*/, int32_t index, Handle name_box) {
  struct Constant {
    std::string_view name;
    int32_t value;
  };
  constexpr std::array<Constant, 8> kConstants = {{
      {"MN_IS_METHOD", member_flags::kMethod},
      {"MN_IS_CONSTRUCTOR", member_flags::kConstructor},
      {"MN_IS_FIELD", member_flags::kField},
      {"MN_CALLER_SENSITIVE", member_flags::kCallerSensitive},
      {"MN_TRUSTED_FINAL", member_flags::kTrustedFinal},
      {"MN_HIDDEN_MEMBER", member_flags::kHidden},
      {"MN_REFERENCE_KIND_SHIFT", member_flags::kReferenceKindShift},
      {"LM_UNCONDITIONAL", kUnconditionalLookup},
  }};
  if (static_cast<size_t>(index) >= kConstants.size()) return 0;
  const Handle name = TRY(new_string(thread, kConstants[index].name));
  gc::store_element(*name_box, 0, *name);
  return kConstants[index].value;
}

void set_call_site_target(Thread& thread, Handle /*natives*/, Handle call_site, Handle target) {
  gc::exchange_ref(*call_site, library::fields.call_site_target.offset, *target);
  if (loading_observer != nullptr) loading_observer->call_site_retargeted(thread, call_site);
}

// The library asks only for arguments that the VM has held back, and this one passes them all.
Result<void> copy_out_bootstrap_arguments(Thread& thread) {
  return throw_unsupported(thread, "MethodHandleNatives.copyOutBootstrapArguments");
}

Result<Handle> refuse_invoke(Thread& thread) {
  return throw_new(thread, kUnsupportedOperationException, "cannot reflectively invoke MethodHandle");
}

Result<Handle> refuse_access(Thread& thread) {
  return throw_new(thread, kUnsupportedOperationException,
                   "VarHandle access mode methods cannot be invoked reflectively");
}

constexpr std::string_view kLinker = "java/lang/invoke/MethodHandleNatives";
constexpr std::string_view kMethodHandle = "java/lang/invoke/MethodHandle";

constexpr VmNative access_mode(std::string_view name) {
  return native<refuse_access>("java/lang/invoke/VarHandle", name);
}

constexpr std::array kNatives = {
    native<init>(kLinker, "init"),
    native<expand>(kLinker, "expand"),
    native<resolve>(kLinker, "resolve"),
    native<field_offset<false>>(kLinker, "objectFieldOffset"),
    native<field_offset<true>>(kLinker, "staticFieldOffset"),
    native<static_field_base>(kLinker, "staticFieldBase"),
    native<member_vm_info>(kLinker, "getMemberVMInfo"),
    native<named_constant>(kLinker, "getNamedCon"),
    native<set_call_site_target>(kLinker, "setCallSiteTargetNormal"),
    native<set_call_site_target>(kLinker, "setCallSiteTargetVolatile"),
    native<copy_out_bootstrap_arguments>(kLinker, "copyOutBootstrapArguments"),
    native<refuse_invoke>(kMethodHandle, "invoke"),
    native<refuse_invoke>(kMethodHandle, "invokeExact"),
    access_mode("get"),
    access_mode("set"),
    access_mode("getVolatile"),
    access_mode("setVolatile"),
    access_mode("getOpaque"),
    access_mode("setOpaque"),
    access_mode("getAcquire"),
    access_mode("setRelease"),
    access_mode("compareAndSet"),
    access_mode("compareAndExchange"),
    access_mode("compareAndExchangeAcquire"),
    access_mode("compareAndExchangeRelease"),
    access_mode("weakCompareAndSetPlain"),
    access_mode("weakCompareAndSet"),
    access_mode("weakCompareAndSetAcquire"),
    access_mode("weakCompareAndSetRelease"),
    access_mode("getAndSet"),
    access_mode("getAndSetAcquire"),
    access_mode("getAndSetRelease"),
    access_mode("getAndAdd"),
    access_mode("getAndAddAcquire"),
    access_mode("getAndAddRelease"),
    access_mode("getAndBitwiseOr"),
    access_mode("getAndBitwiseOrAcquire"),
    access_mode("getAndBitwiseOrRelease"),
    access_mode("getAndBitwiseAnd"),
    access_mode("getAndBitwiseAndAcquire"),
    access_mode("getAndBitwiseAndRelease"),
    access_mode("getAndBitwiseXor"),
    access_mode("getAndBitwiseXorAcquire"),
    access_mode("getAndBitwiseXorRelease"),
};

}  // namespace

std::span<const VmNative> method_handle_natives() { return kNatives; }

}  // namespace bromo
