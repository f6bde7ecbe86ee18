#include "heap/mock_vm.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <sstream>
#include <thread>

#include "model/library.h"
#include "model/root_table.h"
#include "support/log.h"
#include "support/os.h"
#include "support/vm_options.h"

namespace bromo::gc {
namespace {

constexpr std::array<uint32_t, 3> kFarReferences{256, 700, 1196};

Result<void, std::string> start_heap(Host& host, const std::string& options) {
  static std::vector<std::string> words;
  std::istringstream stream(options);
  for (std::string word; stream >> word;) words.push_back(word);
  TRY(parse_options(std::vector<std::string_view>(words.begin(), words.end()), false));
  return initialize_heap(host);
}

}  // namespace

const std::vector<std::string> kPairings{
    "-XX:+UseSerialGC",
    "-XX:+UseParNewGC -XX:ParallelGCThreads=2",
    "-XX:+UseParallelGC -XX:-UseParallelOldGC -XX:ParallelGCThreads=2",
    "-XX:+UseParallelGC -XX:ParallelGCThreads=8",
    "-XX:+UseConcMarkSweepGC -XX:-UseParNewGC -XX:ParallelGCThreads=1",
    "-XX:+UseConcMarkSweepGC -XX:ParallelGCThreads=8",
    "-XX:+UseG1GC -XX:ParallelGCThreads=1",
    "-XX:+UseG1GC -XX:ParallelGCThreads=8",
};

void in_own_process(const std::function<void()>& test) {
  constexpr unsigned kDeadlineSeconds = 60;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(kDeadlineSeconds);
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    const int earlier_failures = result.total_part_count();
    test();
    std::fflush(nullptr);
    _exit(result.total_part_count() > earlier_failures ? 1 : 0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0) << "wait status of the test's process";
}

void MockVm::run(const std::string& options, const std::function<void(MockVm&)>& test) {
  SCOPED_TRACE(options);
  in_own_process([&] {
    MockVm& vm = *new MockVm;
    vm.running_.lock();

    vm.log_path_ = "/proc/self/fd/" + std::to_string(memfd_create("log", 0));
    Result<void, std::string> started =
        start_heap(vm, "-XX:+VerifyHeap -Xlog:gc*=debug:file=" + vm.log_path_ + "::filecount=0 " + options);
    ASSERT_TRUE(started.ok()) << started.error();
    vm.define_classes();
    attach(vm.mutator);
    enable_stress();
    test(vm);
  });
}

std::string MockVm::refusal_of(const std::string& options) {
  Result<void, std::string> started = start_heap(*new MockVm, options);
  return started.ok() ? "" : started.error();
}

Class& MockVm::define(std::string_view name, uint32_t size, uint64_t reference_mask) {
  Class& type = *new (kClassRegion.begin() + ++class_count_ * sizeof(Class)) Class;
  type.name = name;
  type.instance_size = size;
  type.reference_mask = reference_mask;
  return type;
}

void MockVm::define_classes() {
  const auto mask_of = [](size_t offset) { return uint64_t{1} << offset / sizeof(Ref); };
  empty = &define("Empty", 8, 0);
  node = &define("Node", 24, mask_of(kLeft) | mask_of(kRight));
  wide = &define("Wide", 1200, node->reference_mask | mask_of(252));
  wide->has_far_references = true;
  wide->far_references = kFarReferences;
  mirror = &define("Mirror", 24, mask_of(20));
  mirror->kind = ObjectKind::kMirror;
  object_array = &define("[Object", 0, 0);
  object_array->kind = ObjectKind::kReferenceArray;
  object_array->element_shift = 2;
  byte_array = &define("[B", 0, 0);
  byte_array->kind = ObjectKind::kPrimitiveArray;

  LibraryFields& fields = library::fields;
  fields.reference_referent.offset = kReferent;
  fields.reference_next.offset = 20;
  fields.reference_discovered.offset = 24;
  fields.soft_reference_timestamp.offset = 32;
  for (int strength = 0; strength <= static_cast<int>(ReferenceStrength::kPhantom); ++strength) {
    Class& type = define("Reference", 40, mask_of(20));
    type.kind = ObjectKind::kReference;
    type.reference_strength = static_cast<ReferenceStrength>(strength);
    reference_classes_.push_back(&type);
  }
}

Class& MockVm::define_unloadable(size_t handle) {
  constexpr uint32_t kMirrorSize = 32;
  Class& type = define("Unloadable", node->instance_size, node->reference_mask);
  type.unloadable = true;
  const Ref object = handles[handle] = make_object(*mirror, kMirrorSize);
  raw_field<uint32_t>(object, mirror_layout::kSizeOffset) = kMirrorSize;
  raw_field<uint32_t>(object, mirror_layout::kStaticReferencesOffset) = 1;
  type.mirror = new_root(RootStrength::kWeak, object);
  return type;
}

Ref MockVm::make_object(const Class& type, size_t bytes) {
  poll();
  const Ref object = allocate(mutator, bytes);
  if (object) lock_word(object) = static_cast<uint32_t>(type.id());
  return object;
}

Ref MockVm::make(const Class& type, int64_t id) {
  const Ref object = make_object(type, type.instance_size);
  if (object && &type != empty) raw_field<int64_t>(object, kIdOffset) = id;
  return object;
}

Ref MockVm::make_array(const Class& type, int32_t length) {
  const Ref array = make_object(type, array_size(type.element_shift, static_cast<size_t>(length)));
  if (array) raw_field<int32_t>(array, kArrayLengthOffset) = length;
  return array;
}

Ref MockVm::make_reference(ReferenceStrength strength, size_t referent_handle) {
  const Ref reference = make(*reference_classes_[static_cast<size_t>(strength)]);
  store_ref(reference, kReferent, handles[referent_handle]);
  raw_field<int64_t>(reference, library::fields.soft_reference_timestamp.offset) = uptime_nanos() / 1'000'000;
  return reference;
}

void MockVm::collect_young() {
  // Only a collection takes a used buffer away and puts the next one at a lower address.
  for (Ref last, next = make_array(*byte_array, 400); next.bits() > last.bits();
       next = make_array(*byte_array, 400)) {
    last = next;
  }
}

bool MockVm::churn_until_logged(std::string_view text) {
  constexpr int kPatience = 5000;
  const size_t before = count_logged(text);
  for (int round = 0; round < kPatience && count_logged(text) == before; ++round) {
    collect_young();
    wait_safely([] { usleep(1000); });
  }
  return count_logged(text) > before;
}

void MockVm::poll() {
  if (waiting_to_stop_ == 0) return;
  wait_safely([&] {
    while (waiting_to_stop_ != 0) std::this_thread::yield();
  });
}

std::vector<Ref> MockVm::take_pending() {
  const uint32_t link = library::fields.reference_discovered.offset;
  std::vector<Ref> references;
  for (Ref next = take_pending_references(); next; next = exchange_ref(next, link, Ref()))
    references.push_back(next);
  return references;
}

std::string MockVm::log() const { return read_file(log_path_, kGiB).take(); }

size_t MockVm::count_logged(std::string_view text) const {
  const std::string all = log();
  size_t count = 0;
  for (size_t at = all.find(text); at != std::string::npos; at = all.find(text, at + 1)) ++count;
  return count;
}

void MockVm::stop_the_world(FunctionRef<void(const WorldStopped&)> operation) {
  if (std::this_thread::get_id() == mutator_thread_) return operation(world_stopped());
  ++waiting_to_stop_;
  const std::lock_guard lock(running_);
  --waiting_to_stop_;
  operation(world_stopped());
}

void MockVm::wait_safely(FunctionRef<void()> wait) {
  running_.unlock();
  wait();
  running_.lock();
}

void MockVm::for_each_mutator(const WorldStopped& /*world*/, FunctionRef<void(Mutator&)> visit) {
  visit(mutator);
}

void MockVm::visit_thread_roots(const WorldStopped& /*world*/, FunctionRef<void(Ref&)> visit_slot,
                                FunctionRef<void(Ref)> keep_alive) {
  for (Ref& handle : handles) visit_slot(handle);
  if (running_class != nullptr) keep_alive(*running_class->mirror);
}

}  // namespace bromo::gc
