#include "loading/descriptor_classes.h"

#include "classfile/descriptor.h"
#include "loading/access.h"
#include "loading/library_objects.h"
#include "loading/loader.h"

namespace bromo {

Result<Handle> DescriptorClasses::type(std::string_view descriptor) const {
  Class* found = TRY(load_type(thread, loader, descriptor));
  if (accessor != nullptr && !found->is_primitive()) TRY(check_class_access(thread, *accessor, *found));
  return mirror_of(thread, *found);
}

Result<Handle> DescriptorClasses::parameters(std::string_view method_descriptor) const {
  const classfile::MethodDescriptor descriptor(method_descriptor);
  auto next = descriptor.begin();
  return new_array_of(thread, *library::classes.mirror, descriptor.parameter_count(), [&](size_t /*index*/) {
    const std::string_view parameter = (*next).text;
    ++next;
    return type(parameter);
  });
}

Result<Handle> DescriptorClasses::result(std::string_view method_descriptor) const {
  return type(classfile::MethodDescriptor(method_descriptor).result().text);
}

}  // namespace bromo
