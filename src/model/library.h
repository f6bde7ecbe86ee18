#pragma once

// The classes and private fields of the JDK 25 library that the VM touches. All are loaded at boot, though
// not initialised. Read and write the fields with runtime/fields.h.

#include <cstdint>

#include "model/class.h"

// X(identifier, name). The order is the order of loading.
#define BROMO_LIBRARY_CLASSES(X)                                          \
  X(object, "java/lang/Object")                                           \
  X(mirror, "java/lang/Class")                                            \
  X(string, "java/lang/String")                                           \
  X(cloneable, "java/lang/Cloneable")                                     \
  X(serializable, "java/io/Serializable")                                 \
  X(class_loader, "java/lang/ClassLoader")                                \
  X(module, "java/lang/Module")                                           \
  X(system, "java/lang/System")                                           \
  X(record, "java/lang/Record")                                           \
  X(throwable, "java/lang/Throwable")                                     \
  X(error, "java/lang/Error")                                             \
  X(linkage_error, "java/lang/LinkageError")                              \
  X(trace_element, "java/lang/StackTraceElement")                         \
  X(reference, "java/lang/ref/Reference")                                 \
  X(soft_reference, "java/lang/ref/SoftReference")                        \
  X(weak_reference, "java/lang/ref/WeakReference")                        \
  X(final_reference, "java/lang/ref/FinalReference")                      \
  X(phantom_reference, "java/lang/ref/PhantomReference")                  \
  X(finalizer, "java/lang/ref/Finalizer")                                 \
  X(thread, "java/lang/Thread")                                           \
  X(thread_holder, "java/lang/Thread$FieldHolder")                        \
  X(thread_group, "java/lang/ThreadGroup")                                \
  X(virtual_thread, "java/lang/VirtualThread")                            \
  X(continuation, "jdk/internal/vm/Continuation")                         \
  X(stack_chunk, "jdk/internal/vm/StackChunk")                            \
  X(native_entry, "jdk/internal/foreign/abi/NativeEntryPoint")            \
  X(field, "java/lang/reflect/Field")                                     \
  X(method, "java/lang/reflect/Method")                                   \
  X(constructor, "java/lang/reflect/Constructor")                         \
  X(parameter, "java/lang/reflect/Parameter")                             \
  X(record_component, "java/lang/reflect/RecordComponent")                \
  X(constant_pool, "jdk/internal/reflect/ConstantPool")                   \
  X(method_accessor, "jdk/internal/reflect/MethodAccessorImpl")           \
  X(constructor_accessor, "jdk/internal/reflect/ConstructorAccessorImpl") \
  X(method_handle, "java/lang/invoke/MethodHandle")                       \
  X(direct_handle, "java/lang/invoke/DirectMethodHandle")                 \
  X(var_handle, "java/lang/invoke/VarHandle")                             \
  X(method_type, "java/lang/invoke/MethodType")                           \
  X(lambda_form, "java/lang/invoke/LambdaForm")                           \
  X(member_name, "java/lang/invoke/MemberName")                           \
  X(resolved_method, "java/lang/invoke/ResolvedMethodName")               \
  X(call_site, "java/lang/invoke/CallSite")                               \
  X(handle_natives, "java/lang/invoke/MethodHandleNatives")               \
  X(class_frame, "java/lang/ClassFrameInfo")                              \
  X(stack_frame, "java/lang/StackFrameInfo")                              \
  X(unsafe, "jdk/internal/misc/Unsafe")                                   \
  X(buffer, "java/nio/Buffer")                                            \
  X(boolean_box, "java/lang/Boolean")                                     \
  X(char_box, "java/lang/Character")                                      \
  X(float_box, "java/lang/Float")                                         \
  X(double_box, "java/lang/Double")                                       \
  X(byte_box, "java/lang/Byte")                                           \
  X(short_box, "java/lang/Short")                                         \
  X(int_box, "java/lang/Integer")                                         \
  X(long_box, "java/lang/Long")

// X(class, identifier, type, Java name) is a declared field; HIDDEN(class, identifier, type) one that the VM
// adds.
#define BROMO_LIBRARY_FIELDS(X, HIDDEN)                                   \
  X(mirror, loader, Ref, "classLoader")                                   \
  X(mirror, module, Ref, "module")                                        \
  X(mirror, component_type, Ref, "componentType")                         \
  X(mirror, modifiers, uint16_t, "modifiers")                             \
  X(mirror, primitive, bool, "primitive")                                 \
  X(mirror, protection_domain, Ref, "protectionDomain")                   \
  X(mirror, class_data, Ref, "classData")                                 \
  X(mirror, name, Ref, "name")                                            \
  HIDDEN(mirror, retained, Ref)                                           \
  HIDDEN(mirror, initialization_error, Ref)                               \
  X(string, value, Ref, "value")                                          \
  X(string, coder, int8_t, "coder")                                       \
  X(class_loader, parent, Ref, "parent")                                  \
  X(class_loader, name, Ref, "name")                                      \
  X(class_loader, name_and_id, Ref, "nameAndId")                          \
  X(class_loader, unnamed_module, Ref, "unnamedModule")                   \
  X(class_loader, parallel_lock_map, Ref, "parallelLockMap")              \
  HIDDEN(class_loader, data, int64_t)                                     \
  HIDDEN(class_loader, retained, Ref)                                     \
  X(module, name, Ref, "name")                                            \
  X(module, loader, Ref, "loader")                                        \
  HIDDEN(module, entry, int64_t)                                          \
  X(throwable, backtrace, Ref, "backtrace")                               \
  X(throwable, depth, int32_t, "depth")                                   \
  X(throwable, message, Ref, "detailMessage")                             \
  X(throwable, cause, Ref, "cause")                                       \
  X(throwable, stack_trace, Ref, "stackTrace")                            \
  X(trace_element, declaring_class_object, Ref, "declaringClassObject")   \
  X(trace_element, loader_name, Ref, "classLoaderName")                   \
  X(trace_element, module_name, Ref, "moduleName")                        \
  X(trace_element, module_version, Ref, "moduleVersion")                  \
  X(trace_element, declaring_class, Ref, "declaringClass")                \
  X(trace_element, method_name, Ref, "methodName")                        \
  X(trace_element, file_name, Ref, "fileName")                            \
  X(trace_element, line_number, int32_t, "lineNumber")                    \
  X(reference, referent, Ref, "referent")                                 \
  X(reference, queue, Ref, "queue")                                       \
  X(reference, next, Ref, "next")                                         \
  X(reference, discovered, Ref, "discovered")                             \
  X(soft_reference, timestamp, int64_t, "timestamp")                      \
  X(soft_reference, clock, int64_t, "clock") /* static */                 \
  X(thread, eetop, int64_t, "eetop")                                      \
  X(thread, id, int64_t, "tid")                                           \
  X(thread, name, Ref, "name")                                            \
  X(thread, interrupted, bool, "interrupted")                             \
  X(thread, holder, Ref, "holder")                                        \
  X(thread, park_blocker, Ref, "parkBlocker")                             \
  X(thread, scoped_value_bindings, Ref, "scopedValueBindings")            \
  X(thread, context_loader, Ref, "contextClassLoader")                    \
  X(thread, continuation, Ref, "cont")                                    \
  X(virtual_thread, continuation, Ref, "cont")                            \
  X(virtual_thread, state, int32_t, "state")                              \
  X(virtual_thread, carrier, Ref, "carrierThread")                        \
  X(virtual_thread, timeout, int64_t, "timeout")                          \
  X(virtual_thread, notified, bool, "notified")                           \
  X(virtual_thread, is_listed, bool, "onWaitingList")                     \
  X(virtual_thread, next, Ref, "next")                                    \
  X(continuation, scope, Ref, "scope")                                    \
  X(continuation, chunk, Ref, "tail")                                     \
  HIDDEN(continuation, pins, int32_t)                                     \
  X(stack_chunk, word_count, int32_t, "sp")                               \
  HIDDEN(stack_chunk, words, Ref)                                         \
  HIDDEN(stack_chunk, references, Ref)                                    \
  X(native_entry, stub, int64_t, "downcallStubAddress")                   \
  X(thread_holder, group, Ref, "group")                                   \
  X(thread_holder, stack_size, int64_t, "stackSize")                      \
  X(thread_holder, priority, int32_t, "priority")                         \
  X(thread_holder, daemon, bool, "daemon")                                \
  X(thread_holder, status, int32_t, "threadStatus")                       \
  X(field, holder, Ref, "clazz")                                          \
  X(field, slot, int32_t, "slot")                                         \
  X(field, name, Ref, "name")                                             \
  X(field, type, Ref, "type")                                             \
  X(field, modifiers, int32_t, "modifiers")                               \
  X(field, trusted_final, bool, "trustedFinal")                           \
  X(field, signature, Ref, "signature")                                   \
  X(field, annotations, Ref, "annotations")                               \
  X(method, holder, Ref, "clazz")                                         \
  X(method, slot, int32_t, "slot")                                        \
  X(method, name, Ref, "name")                                            \
  X(method, return_type, Ref, "returnType")                               \
  X(method, parameter_types, Ref, "parameterTypes")                       \
  X(method, exception_types, Ref, "exceptionTypes")                       \
  X(method, modifiers, int32_t, "modifiers")                              \
  X(method, signature, Ref, "signature")                                  \
  X(method, annotations, Ref, "annotations")                              \
  X(method, parameter_annotations, Ref, "parameterAnnotations")           \
  X(method, annotation_default, Ref, "annotationDefault")                 \
  X(constructor, holder, Ref, "clazz")                                    \
  X(constructor, slot, int32_t, "slot")                                   \
  X(constructor, parameter_types, Ref, "parameterTypes")                  \
  X(constructor, exception_types, Ref, "exceptionTypes")                  \
  X(constructor, modifiers, int32_t, "modifiers")                         \
  X(constructor, signature, Ref, "signature")                             \
  X(constructor, annotations, Ref, "annotations")                         \
  X(constructor, parameter_annotations, Ref, "parameterAnnotations")      \
  X(parameter, name, Ref, "name")                                         \
  X(parameter, modifiers, int32_t, "modifiers")                           \
  X(parameter, executable, Ref, "executable")                             \
  X(parameter, index, int32_t, "index")                                   \
  X(record_component, holder, Ref, "clazz")                               \
  X(record_component, name, Ref, "name")                                  \
  X(record_component, type, Ref, "type")                                  \
  X(record_component, accessor, Ref, "accessor")                          \
  X(record_component, signature, Ref, "signature")                        \
  X(record_component, annotations, Ref, "annotations")                    \
  X(record_component, type_annotations, Ref, "typeAnnotations")           \
  X(constant_pool, mirror, Ref, "constantPoolOop")                        \
  X(method_handle, type, Ref, "type")                                     \
  X(method_handle, form, Ref, "form")                                     \
  X(direct_handle, member, Ref, "member")                                 \
  X(method_type, return_type, Ref, "rtype")                               \
  X(method_type, parameter_types, Ref, "ptypes")                          \
  X(lambda_form, entry, Ref, "vmentry")                                   \
  X(member_name, holder, Ref, "clazz")                                    \
  X(member_name, name, Ref, "name")                                       \
  X(member_name, type, Ref, "type")                                       \
  X(member_name, flags, int32_t, "flags")                                 \
  X(member_name, method, Ref, "method")                                   \
  HIDDEN(member_name, field, int32_t) /* Displacement of a Field */       \
  X(resolved_method, holder, Ref, "vmholder")                             \
  HIDDEN(resolved_method, target, int32_t) /* Displacement of a Method */ \
  X(call_site, target, Ref, "target")                                     \
  X(class_frame, member, Ref, "classOrMemberName")                        \
  X(class_frame, flags, int32_t, "flags")                                 \
  X(stack_frame, name, Ref, "name")                                       \
  X(stack_frame, type, Ref, "type")                                       \
  X(stack_frame, bci, int32_t, "bci")                                     \
  X(buffer, address, int64_t, "address")                                  \
  X(buffer, capacity, int32_t, "capacity")                                \
  X(boolean_box, value, bool, "value")                                    \
  X(char_box, value, uint16_t, "value")                                   \
  X(float_box, value, float, "value")                                     \
  X(double_box, value, double, "value")                                   \
  X(byte_box, value, int8_t, "value")                                     \
  X(short_box, value, int16_t, "value")                                   \
  X(int_box, value, int32_t, "value")                                     \
  X(long_box, value, int64_t, "value")

namespace bromo {

template <typename T>
struct LibraryField {
  uint32_t offset = 0;
};

// classes.string is java.lang.String.
struct LibraryClasses {
#define BROMO_DECLARE(identifier, name) Class* identifier = nullptr;
  BROMO_LIBRARY_CLASSES(BROMO_DECLARE)
#undef BROMO_DECLARE
  Class* object_array = nullptr;
  std::array<Class*, 10> primitives{};  // By ValueType; null for kReference.

  Class& primitive(ValueType type) const { return *primitives[static_cast<size_t>(type)]; }
  Class& primitive_array(ValueType type) const { return *primitive(type).array_class.load(); }
};

// fields.string_value is String.value.
struct LibraryFields {
#define BROMO_DECLARE(holder, identifier, type, ...) LibraryField<type> holder##_##identifier;
  BROMO_LIBRARY_FIELDS(BROMO_DECLARE, BROMO_DECLARE)
#undef BROMO_DECLARE
};

namespace library {
[[gnu::visibility("hidden")]] extern LibraryClasses classes;
[[gnu::visibility("hidden")]] extern LibraryFields fields;
}  // namespace library

}  // namespace bromo
