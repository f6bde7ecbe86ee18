#include "loading/dynamic_linking.h"

#include <array>
#include <mutex>
#include <string>
#include <utility>

#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "loading/descriptor_classes.h"
#include "loading/library_objects.h"
#include "loading/linking.h"
#include "loading/loader.h"
#include "loading/resolution.h"
#include "model/image_state.h"
#include "model/metadata_arena.h"
#include "runtime/boxes.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/services.h"
#include "runtime/stack_limits.h"
#include "runtime/strings.h"

namespace bromo {
namespace {

using classfile::ReferenceKind;

Result<Handle> call_linker(Thread& thread, std::string_view name, std::string_view descriptor,
                           JavaArguments arguments) {
  const JavaValue result =
      TRY(call_static(thread, *library::classes.handle_natives, name, descriptor, arguments));
  return result.as_object();
}

Result<Handle> load_boxed_constant(Thread& thread, ConstantPool& pool, uint16_t index) {
  const ConstantEntry entry = TRY(resolve_constant(thread, pool, index));
  const classfile::ClassFile& file = *pool.file;
  const ValueType type = file.tag(index) == classfile::ConstantTag::kDynamic
                             ? value_type_of(file.descriptor_of(index)[0])
                             : file.loadable_type(index);
  if (type == ValueType::kReference) return Handle(thread, gc::load_root(&entry.as<Ref>()));
  return box(thread, Primitive::load(type, &entry.as<std::byte>()));
}

// In the form that the library takes: null for none, a lone argument as itself, otherwise an Object[].
Result<Handle> load_static_arguments(Thread& thread, ConstantPool& pool,
                                     std::span<const classfile::U2> indices) {
  if (indices.empty()) return Handle();
  const Handle all = TRY(new_array_of(thread, *library::classes.object, indices.size(), [&](size_t i) {
    return load_boxed_constant(thread, pool, indices[i]);
  }));
  const Ref first = gc::load_element(*all, 0);
  const bool stands_alone = indices.size() == 1 && first && !class_of(first).is_array();
  return stands_alone ? Handle(thread, first) : all;
}

// A MethodType for a method descriptor, a Class for a field descriptor.
Result<Handle> load_member_type(Thread& thread, Class& accessor, std::string_view descriptor) {
  if (descriptor.starts_with('(')) return make_method_type(thread, &accessor, descriptor);
  return DescriptorClasses{thread, *accessor.loader, &accessor}.type(descriptor);
}

// A Dynamic or InvokeDynamic constant, resolved up to the call of its bootstrap method (JVMS 5.4.3.6).
struct Bootstrap {
  Handle caller;
  Handle method;
  Handle name;
  Handle type;
  Handle arguments;
};

Result<Bootstrap> prepare_bootstrap(Thread& thread, ConstantPool& pool, uint16_t index) {
  // A constant may be among its own arguments, and that recursion need not pass through any Java frame.
  TRY(check_stack(thread));
  const classfile::DynamicRef constant = pool.file->dynamic_ref(index);
  const classfile::BootstrapMethod specifier = pool.file->bootstrap_method(constant.bootstrap_index);
  Bootstrap bootstrap;
  bootstrap.caller = mirror_of(thread, *pool.holder);
  bootstrap.method = TRY(load_boxed_constant(thread, pool, specifier.method_handle_index));
  bootstrap.name = TRY(intern_string(thread, constant.name));
  bootstrap.type = TRY(load_member_type(thread, *pool.holder, constant.descriptor));
  bootstrap.arguments = TRY(load_static_arguments(thread, pool, specifier.arguments));
  return bootstrap;
}

Result<CallLinkage> unpack_linkage(Thread& thread, Handle member_name, Handle appendix_box) {
  const Ref resolved = get(*member_name, library::fields.member_name_method);
  Method* adapter = at_displacement<Method>(get(resolved, library::fields.resolved_method_target));
  TRY(initialize_class(thread, *adapter->holder));
  return CallLinkage{adapter, Handle(thread, gc::load_element(*appendix_box, 0))};
}

HandleIntrinsic handle_intrinsic_of(const Method& generic) {
  constexpr std::array<std::pair<std::string_view, HandleIntrinsic>, 6> kNames = {{
      {"invokeBasic", HandleIntrinsic::kInvokeBasic},
      {"linkToStatic", HandleIntrinsic::kLinkToStatic},
      {"linkToSpecial", HandleIntrinsic::kLinkToSpecial},
      {"linkToVirtual", HandleIntrinsic::kLinkToVirtual},
      {"linkToInterface", HandleIntrinsic::kLinkToInterface},
      {"linkToNative", HandleIntrinsic::kLinkToNative},
  }};
  if (generic.holder != library::classes.method_handle) return HandleIntrinsic::kNone;
  for (const auto& [name, intrinsic] : kNames) {
    if (generic.name() == name) return intrinsic;
  }
  return HandleIntrinsic::kNone;
}

// References become Object, and the small integers int.
std::string erase(std::string_view descriptor) {
  std::string erased = "(";
  const auto append = [&](classfile::TypeDescriptor part) {
    erased += descriptor_letter(stack_type(part.type()));
    if (part.type() == ValueType::kReference) erased += "java/lang/Object;";
  };
  const classfile::MethodDescriptor parts(descriptor);
  for (const classfile::TypeDescriptor parameter : parts) append(parameter);
  erased += ')';
  append(parts.result());
  return erased;
}

// All that have been made, chained by the hash of their name and descriptor.
struct ListedIntrinsic : HandleIntrinsicMethod {
  ListedIntrinsic* next = nullptr;
};
BROMO_IMAGE_STATE std::array<ListedIntrinsic*, 512> intrinsic_buckets{};
constinit std::mutex intrinsic_mutex;

ListedIntrinsic* new_handle_intrinsic(const Method& generic, HandleIntrinsic intrinsic,
                                      std::string_view erased) {
  MetadataArena& arena = *generic.holder->arena;
  const classfile::MethodDescriptor descriptor(erased);
  auto* method = arena.make<ListedIntrinsic>();
  method->holder = generic.holder;
  method->info = generic.info;
  method->flags.bits = (generic.flags.bits & ~AccessFlags::kVarargs) | AccessFlags::kSynthetic;
  method->argument_slots = descriptor.parameter_slots() + (generic.flags.is_static() ? 0 : 1);
  method->return_type = descriptor.return_type();
  method->handle_intrinsic = intrinsic;
  method->is_hidden = true;
  method->erased_descriptor = arena.copy(erased);
  method->entry = generated_code.default_entry(*method);
  return method;
}

}  // namespace

Result<CallLinkage> link_call_site(Thread& thread, ConstantPool& pool, uint16_t index) {
  const Bootstrap site = TRY(prepare_bootstrap(thread, pool, index));
  const Handle appendix = TRY(new_array_of(thread, *library::classes.object, 1));
  const Handle adapter =
      TRY(call_linker(thread, "linkCallSite",
                      "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
                      "Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
                      {site.caller, site.method, site.name, site.type, site.arguments, appendix}));
  return unpack_linkage(thread, adapter, appendix);
}

Result<CallLinkage> link_polymorphic_call(Thread& thread, Class& caller, Class& named, std::string_view name,
                                          std::string_view descriptor) {
  const Handle type = TRY(make_method_type(thread, &caller, descriptor));
  const Handle name_string = TRY(intern_string(thread, name));
  const Handle appendix = TRY(new_array_of(thread, *library::classes.object, 1));
  const Handle adapter =
      TRY(call_linker(thread, "linkMethod",
                      "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;"
                      "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
                      {mirror_of(thread, caller), static_cast<int32_t>(ReferenceKind::kInvokeVirtual),
                       mirror_of(thread, named), name_string, type, appendix}));
  return unpack_linkage(thread, adapter, appendix);
}

Result<Handle> make_method_type(Thread& thread, Class* accessor, std::string_view descriptor) {
  const DescriptorClasses classes{thread, accessor != nullptr ? *accessor->loader : boot_loader(), accessor};
  const Handle parameters = TRY(classes.parameters(descriptor));
  const Handle result = TRY(classes.result(descriptor));
  return call_linker(thread, "findMethodHandleType",
                     "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;",
                     {result, parameters});
}

Result<Handle> make_method_handle(Thread& thread, ConstantPool& pool, uint16_t index) {
  const classfile::MethodHandleRef handle = pool.file->method_handle(index);
  const classfile::MemberRef member = pool.file->member_ref(handle.member_index);
  Class* named = TRY(resolve_class(thread, pool, member.class_index));

  const classfile::ConstantTag tag = pool.file->tag(handle.member_index);
  const bool wants_interface = tag == classfile::ConstantTag::kInterfaceMethodref;
  if (tag != classfile::ConstantTag::kFieldref && wants_interface != named->is_interface()) {
    return throw_new(thread, kIncompatibleClassChangeError,
                     "Inconsistent constant pool data in classfile for class {}. Method '{}' at index {} is "
                     "CONSTANT_{}MethodRef and should be CONSTANT_{}MethodRef",
                     named->name,
                     classfile::external_method_name(named->name, member.name, member.descriptor), index,
                     wants_interface ? "Interface" : "", wants_interface ? "" : "Interface");
  }

  const Handle type = TRY(load_member_type(thread, *pool.holder, member.descriptor));
  const Handle name = TRY(intern_string(thread, member.name));
  return call_linker(thread, "linkMethodHandleConstant",
                     "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)"
                     "Ljava/lang/invoke/MethodHandle;",
                     {mirror_of(thread, *pool.holder), static_cast<int32_t>(handle.kind),
                      mirror_of(thread, *named), name, type});
}

Result<JavaValue> compute_dynamic_constant(Thread& thread, ConstantPool& pool, uint16_t index) {
  const Bootstrap constant = TRY(prepare_bootstrap(thread, pool, index));
  const Handle value =
      TRY(call_linker(thread, "linkDynamicConstant",
                      "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
                      "Ljava/lang/Object;)Ljava/lang/Object;",
                      {constant.caller, constant.method, constant.name, constant.type, constant.arguments}));
  if (!mirrored_class(*constant.type).is_primitive()) return JavaValue(value);
  const std::optional<Primitive> primitive = unbox(*value);
  if (!primitive) return throw_new(thread, kInternalError, "a primitive dynamic constant has no value");
  return primitive->value;
}

Method* find_handle_intrinsic(Method& generic, std::string_view descriptor) {
  const HandleIntrinsic intrinsic = handle_intrinsic_of(generic);
  if (intrinsic == HandleIntrinsic::kNone) return nullptr;

  const std::string erased = erase(descriptor);
  const std::scoped_lock lock(intrinsic_mutex);
  ListedIntrinsic*& bucket =
      intrinsic_buckets[classfile::member_hash(generic.name(), erased) % intrinsic_buckets.size()];
  for (ListedIntrinsic* known = bucket; known != nullptr; known = known->next) {
    if (known->handle_intrinsic == intrinsic && known->erased_descriptor == erased) return known;
  }
  ListedIntrinsic* made = new_handle_intrinsic(generic, intrinsic, erased);
  made->next = std::exchange(bucket, made);
  return made;
}

}  // namespace bromo
