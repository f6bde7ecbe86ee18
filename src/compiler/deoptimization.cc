// First everything is read out of the compiled frame and its code, with references going into handles. From
// then on the frame counts as gone, so collections may run while removed objects are allocated. Last, with no
// more safepoints to come, the interpreter's frames are written.

#include "compiler/deoptimization.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "compiler/backend/compiler_entries.h"
#include "compiler/code_cache.h"
#include "compiler/compile_log.h"
#include "heap/access.h"
#include "interpreter/interpreter.h"
#include "model/method_body.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/monitors.h"
#include "runtime/stack_walk.h"
#include "support/compiler_options.h"
#include "support/log.h"

namespace bromo::compiler {
namespace {

using Data = DeoptimizationData;

// A primitive's bits, a reference, or one of the removed objects.
struct Value {
  static constexpr uint32_t kNotRemoved = UINT32_MAX;

  uint64_t bits = 0;
  Handle object;
  uint32_t removed = kNotRemoved;
};

struct ScopeImage {
  MethodBody* body;
  uint32_t bci;
  uint32_t stack_depth;
  int32_t lock_count;
  std::vector<std::pair<uint16_t, Value>> values;  // With their positions.
  std::vector<Value> removed_locks;
};

struct ObjectImage {
  uint32_t index;  // In the code's removed_objects.
  Class* klass;
  int32_t length;
  std::vector<std::pair<MemoryAccess, Value>> fields;
  Handle box_cache;
  Handle object;
};

// What valueOf would find in its cache, or null.
Ref cached_box(const ObjectImage& image) {
  constexpr int64_t kLeastCached = -128;
  if (!image.box_cache) return {};
  const auto& [access, value] = image.fields.front();
  const int64_t number =
      access.width == Width::kInt64 ? static_cast<int64_t>(value.bits) : static_cast<int32_t>(value.bits);
  if (number < kLeastCached || number >= kLeastCached + array_length(*image.box_cache)) return {};
  return gc::load_element(*image.box_cache, number - kLeastCached);
}

class Deoptimizer {
 public:
  Deoptimizer(Thread& thread, const SavedRegisters& registers, std::byte* sp)
      : thread_(thread), handles_(thread), registers_(registers), sp_(sp) {}

  Resumption run(std::vector<uint64_t>& frames) {
    read_frame();
    thread_.last_java_sp = frame_end_ + sizeof(void*);
    stress();
    if (!allocate_removed_objects().ok() || !take_removed_locks().ok()) return drop_frame();
    thread_.pending_exception = *exception_;
    write_frames(frames);
    return {frames.data(), frames.size(), frame_end_ - frames.size() * sizeof(uint64_t), resume_point(),
            bits_of(result_)};
  }

 private:
  void read_frame() {
    const uint8_t* pc = Frame{sp_, nullptr}.pc() - Data::kExitSize;
    InstalledCode& code = InstalledCode::at(pc);
    const Data& data = code.deoptimization;
    frame_end_ = sp_ + code.frame_size;
    exception_ = take_exception(thread_);

    uint32_t scope = 0;
    if (!data.exits.empty() && code.offset_of(pc) >= data.first_exit_offset) {
      const Data::Exit* exit = &data.exits[(code.offset_of(pc) - data.first_exit_offset) / Data::kExitSize];
      const size_t end = exit == &data.exits.back() ? data.register_variables.size() : exit[1].first_register;
      in_registers_ =
          std::span(data.register_variables).subspan(exit->first_register, end - exit->first_register);
      scope = exit->scope;
      progress_ = exit->progress;
      blame(code, *exit);
    } else {
      const CompiledCode::CallSite& site = code.call_site_at(pc);
      scope = site.scope;
      progress_ = data.call_progress[&site - code.call_sites.data()];
    }
    if (!exception_) {
      result_ = value_from(registers_[index_of(Register::kRax)], progress_ == Progress::kInCallForReference);
    }

    for (; scope != CompiledCode::kNone; scope = code.scopes[scope].caller) read_scope(code, scope);
    for (size_t i = 0; i < objects_.size(); ++i) {
      for (const Data::RemovedField& field : data.removed_objects[objects_[i].index].fields) {
        const Value value = read(data, field.value);
        objects_[i].fields.emplace_back(field.access, value);
      }
      if (const auto& cache = data.removed_objects[objects_[i].index].box_cache) {
        const Value value = read(data, *cache);
        objects_[i].box_cache = value.object;
      }
    }
    for (const Ref* slot : code.weak_roots) Handle(thread_, gc::load_root(slot));

    if (exception_ && progress_ == Progress::kLocking) {
      ScopeImage& innermost = scopes_.front();
      --innermost.lock_count;
      innermost.bci = std::max(innermost.bci, 1U) - 1;
    }
  }

  // Makes sure that the next compilation does not lose the same bet.
  static void blame(InstalledCode& code, const Data::Exit& exit) {
    if (exit.reason == TrapReason::kInterpret) return;
    Method* method = at_displacement<Method>(exit.trap_method);
    BROMO_LOG(kDebug, LogTag::kDeoptimization, "{} {}: {} at {} @ {}", code.number,
              short_name(*code.request.method), name_of(exit.reason), short_name(*method), exit.trap_bci);
    if (Profile* profile = Profile::ensure(method)) profile->record_trap(exit.trap_bci, exit.reason);
    retire(code, name_of(exit.reason));
  }

  void read_scope(const InstalledCode& code, uint32_t index) {
    const CompiledCode::Scope& scope = code.scopes[index];
    const Data& data = code.deoptimization;
    const Data::ScopeValues& values = data.scope_values[index];
    ScopeImage image{
        at_displacement<MethodBody>(scope.body), scope.bci, values.stack_depth, scope.lock_count, {}, {}};
    const auto all = std::span(data.values).subspan(values.first, values.count);
    for (const StateValue& value : all.first(all.size() - values.removed_lock_count)) {
      image.values.emplace_back(value.position, read(data, value));
    }
    for (const StateValue& value : all.last(values.removed_lock_count)) {
      image.removed_locks.push_back(read(data, value));
    }
    scopes_.push_back(std::move(image));
  }

  Value value_from(uint64_t bits, bool is_reference) {
    return is_reference ? Value{.object = Handle(thread_, Ref(static_cast<uint32_t>(bits)))}
                        : Value{.bits = bits};
  }

  Value read(const Data& data, const StateValue& value) {
    const auto small = static_cast<int32_t>(value.payload);
    switch (value.source) {
      case StateValue::Source::kSmallConstant:
        return {.bits = static_cast<uint64_t>(int64_t{small})};
      case StateValue::Source::kWideConstant:
        return {.bits = static_cast<uint64_t>(data.wide_constants[value.payload])};
      case StateValue::Source::kRoot:
        return value_from(gc::load_root(at_displacement<Ref>(small)).bits(), true);
      case StateValue::Source::kRemovedObject:
        return {.removed = image_of(data, value.payload)};
      default:
        return value_from(read_variable(data, value.payload), value.is_reference);
    }
  }

  uint64_t read_variable(const Data& data, uint32_t variable) const {
    for (const Data::RegisterVariable& held : in_registers_) {
      if (held.variable == variable) return registers_[index_of(held.reg)];
    }
    return reinterpret_cast<const uint64_t*>(sp_)[data.variable_slots[variable]];
  }

  uint32_t image_of(const Data& data, uint32_t index) {
    for (uint32_t i = 0; i < objects_.size(); ++i) {
      if (objects_[i].index == index) return i;
    }
    objects_.push_back(
        {index, data.removed_objects[index].klass, data.removed_objects[index].length, {}, {}, {}});
    return objects_.size() - 1;
  }

  uint64_t bits_of(const Value& value) const {
    const Handle object = value.removed == Value::kNotRemoved ? value.object : objects_[value.removed].object;
    return value.bits | (*object).bits();
  }

  Result<void> allocate_removed_objects() {
    for (ObjectImage& image : objects_) {
      if (const Ref box = cached_box(image)) {
        image.object = Handle(thread_, box);
        image.fields.clear();
        continue;
      }
      Class& type = *image.klass;
      image.object =
          TRY(type.is_array() ? new_array(thread_, type, image.length) : new_instance(thread_, type));
    }
    for (const ObjectImage& image : objects_) {
      for (const auto& [access, value] : image.fields) {
        const uint64_t bits = bits_of(value);
        if (access.width == Width::kRef) {
          gc::store_ref(*image.object, access.offset, Ref(static_cast<uint32_t>(bits)));
        } else {
          std::memcpy((*image.object).address() + access.offset, &bits, size_in_bytes(access.width));
        }
      }
    }
    return {};
  }

  Result<void> take_removed_locks() {
    ScopeImage& innermost = scopes_.front();
    for (const Value& lock : innermost.removed_locks) {
      TRY(enter_monitor(thread_, objects_[lock.removed].object));
      ++innermost.lock_count;
    }
    return {};
  }

  uint32_t outermost_lock_base() const {
    uint32_t base = thread_.lock_top;
    for (const ScopeImage& scope : scopes_) base -= scope.lock_count;
    return base;
  }

  // Without its objects the frame cannot go on, so its caller gets the OutOfMemoryError.
  Resumption drop_frame() {
    release_locks(thread_, outermost_lock_base());
    return {nullptr, 0, frame_end_, x64::entry_address(x64::Entry::kUnwind), 0};
  }

  void write_frames(std::vector<uint64_t>& frames) const {
    frames.clear();
    uint32_t lock_base = thread_.lock_top;
    for (const ScopeImage& scope : scopes_) {
      if (!frames.empty())
        frames.push_back(reinterpret_cast<uintptr_t>(interpreter::resume_points().after_invoke));
      const size_t start = frames.size();
      frames.resize(start + abi::InterpreterFrame::size_for(scope.body->slot_count) / sizeof(uint64_t));
      lock_base -= scope.lock_count;
      auto* frame = new (&frames[start])
          abi::InterpreterFrame{scope.body, scope.body->bytecode + scope.bci, scope.stack_depth, lock_base};
      for (const auto& [position, value] : scope.values) frame->slots()[position] = bits_of(value);
    }
  }

  const void* resume_point() const {
    const interpreter::ResumePoints& points = interpreter::resume_points();
    if (exception_) return points.throw_pending;
    if (progress_ >= Progress::kInCall) return points.after_invoke;
    const ScopeImage& innermost = scopes_.front();
    const uint8_t* entry =
        progress_ == Progress::kAtHotLoop ? find_osr_entry(*innermost.body, innermost.bci) : nullptr;
    return entry != nullptr ? entry : points.execute;
  }

  // Rearms -XX:DeoptimizeOneIn, and now and then also invalidates the callers.
  void stress() {
    constexpr uint32_t kOneInvalidationIn = 32;
    const uint32_t period = compiler_options().deoptimize_one_in;
    int32_t& countdown = *at_displacement<int32_t>(x64::displacement_of(entries::kStressCountdown));
    if (period == 0 || countdown >= 0) return;
    static thread_local uint64_t random = 0;
    random = random * 6364136223846793005 + 1442695040888963407;
    countdown = static_cast<int32_t>((random >> 33) % (2 * uint64_t{period}) % INT32_MAX);
    if ((random >> 20) % kOneInvalidationIn == 0) invalidate_running_code(thread_);
  }

  Thread& thread_;
  const HandleScope handles_;
  const SavedRegisters& registers_;
  std::byte* const sp_;
  std::byte* frame_end_ = nullptr;  // Where the return address lies.
  std::span<const Data::RegisterVariable> in_registers_;
  Progress progress_ = Progress::kNotStarted;
  Handle exception_;
  Value result_;
  std::vector<ScopeImage> scopes_;  // Innermost first.
  std::vector<ObjectImage> objects_;
};

}  // namespace

const Resumption* deoptimize(Thread& thread, const SavedRegisters& registers, std::byte* sp) {
  std::vector<uint64_t> frames;
  static thread_local Resumption resumption;
  resumption = Deoptimizer(thread, registers, sp).run(frames);
  // The stub reads the frames after the return, and before any handle is made. A thread-local vector would
  // not do: a thread that detaches as it exits runs Java after such things are destroyed.
  auto* const spare =
      reinterpret_cast<uint64_t*>(align_up(reinterpret_cast<uintptr_t>(thread.handle_top), sizeof(uint64_t)));
  if (spare + frames.size() > reinterpret_cast<uint64_t*>(thread.handle_limit))
    fatal("too many local references");
  std::copy(frames.begin(), frames.end(), spare);
  resumption.frames = spare;
  return &resumption;
}

}  // namespace bromo::compiler
