#pragma once

// Private to loading/.

#include <span>

#include "classfile/class_file.h"
#include "model/constant_pool.h"
#include "model/metadata_arena.h"
#include "model/method.h"
#include "runtime/thread.h"

namespace bromo {

// One of the class files that a class has had, with its constants. Frames and stack traces may point into
// any of them, so they all last as long as the class.
struct ClassVersion : ConstantPool {
  classfile::Bytes untransformed;  // Where a retransformation starts.
  ClassVersion* earlier = nullptr;
  std::span<MethodBody*> bodies;  // Its methods' code, kept here while it is not the current version.

  ClassVersion(Class& type, const classfile::ClassFile& stored) : untransformed(stored.bytes()) {
    holder = &type;
    file = &stored;
    // Many classes are loaded only to be verified against or looked at.
    entries = static_cast<ConstantEntry*>(
        type.arena->allocate_sparse(stored.constant_count() * sizeof(ConstantEntry)));
  }

  static ClassVersion& of(const Class& type) { return *static_cast<ClassVersion*>(type.constants); }
};

// Verifies a file that is to replace that of `type`.
Result<void> verify_replacement(Thread& thread, Class& type, const classfile::ClassFile& file);

}  // namespace bromo
