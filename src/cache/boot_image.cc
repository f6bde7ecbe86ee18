#include "cache/boot_image.h"

#include "cache/code_addresses.h"
#include "cache/heap_snapshot.h"
#include "cache/image_file.h"
#include "cache/saved_code.h"
#include "compiler/compiler.h"
#include "heap/immortal.h"
#include "loading/loader.h"
#include "model/image_state.h"
#include "model/library.h"
#include "model/metadata_arena.h"
#include "model/method_body.h"
#include "model/root_table.h"
#include "runtime/strings.h"
#include "support/log.h"

namespace bromo::cache {
namespace {

BROMO_IMAGE_STATE std::span<const uint32_t> first_object_of_card;

// What was hot while the image was made says nothing about the programs that will use it.
void cool_down(Class& type) {
  BROMO_CHECK(!type.unloadable);
  for (const Method& method : type.methods) {
    if (MethodBody* const body = method.current_body) body->call_count = body->loop_count = 0;
  }
}

}  // namespace

Result<void, std::string> write_boot_image(const gc::WorldStopped& world, const std::string& path,
                                           const std::string& java_home, std::string_view conditions,
                                           std::string_view code) {
  for_each_class([](Class& type) { cool_down(type); });
  const HeapSnapshot heap(world);
  BROMO_CHECK(heap.objects.size() <= gc::kImmortalCapacity);
  MetadataArena& arena = *library::classes.object->arena;
  first_object_of_card = arena.copy<uint32_t>(heap.first_object_of_card);
  freeze_interned_strings(arena, [&](Ref string) { return heap.copy_of(string); });
  detach_code();
  return write_image_file(path, java_home, {heap.objects, heap.roots, conditions, code});
}

Result<void, std::string> map_boot_image(
    const std::string& path, const std::string& java_home,
    FunctionRef<Result<void, std::string>(std::string_view)> check_conditions) {
  const MappedImage image = TRY(map_image_file(path, java_home, check_conditions));
  gc::adopt_immortal(image.object_bytes, first_object_of_card);
  adopt_strong_roots(image.root_count);
  reattach_code();
  compiler::saved_code_source = install_saved_code;
  if (log_enabled(LogLevel::kInfo, LogTag::kClassLoad)) {
    for_each_class([](const Class& type) {
      if (type.file != nullptr)
        BROMO_LOG(kInfo, LogTag::kClassLoad, "{} source: shared objects file", type.external_name());
    });
  }
  return {};
}

}  // namespace bromo::cache
