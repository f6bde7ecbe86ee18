// What becomes of the objects that do not exist where paths meet.
//
// A field that differs gets a phi. A phi of like objects is itself an object that does not exist; its inputs
// are forgotten, so that any later use of one, which could tell that two names share it, makes it escape.
#include <algorithm>

#include "compiler/passes/escape_walk.h"

namespace bromo::compiler::escape {
namespace {

bool are_alike(const Node& a, const Node& b) {
  return a.op == b.op && a.klass == b.klass && (!a.is(Op::kNewArray) || a.input(0) == b.input(0));
}

const Contents* contents_in(const Heap& heap, size_t index) {
  return index < heap.contents.size() ? heap.contents[index] : nullptr;
}

}  // namespace

Node* Walk::new_phi(Type type, std::span<Node* const> inputs) {
  Node* phi = graph_.new_node(Op::kPhi, type, inputs);
  phi->block = block_;
  results_[block_->id].new_phis.push_back(phi);
  return phi;
}

// An ordinary phi needs real objects, and an edge has no room to make one.
Node* Walk::phi_input(Node* value, const Heap& heap) {
  if (Object* object = virtual_object(value, heap)) objects_.escape(*object);
  const Object* made = objects_.of(value);
  return made != nullptr ? heap.contents[made->index]->real : value;
}

void Walk::agree_on_locks(const Heap& a, const Heap& b) {
  if (a.locks == b.locks) return;
  for (const Heap* heap : {&a, &b}) {
    for (Object* locked : heap->locks) objects_.escape(*locked);
  }
}

// Judges by the first edges, which for a loop are not all.
void Walk::find_object_phis(size_t edges) {
  for (Node* phi : block_->phis) {
    Object* first = objects_.of(value_of(phi->input(0)));
    bool is_object = first != nullptr;
    for (size_t i = 1; is_object && i < edges; ++i)
      is_object = objects_.of(value_of(phi->input(i))) != nullptr;
    if (is_object) objects_.add(phi, first->allocation);
  }
}

// Gives, for each phi that is an object, the contents that come along the edge, and takes them out of `heap`.
void Walk::take_phi_inputs(Block* join, size_t edge, Heap& heap, std::vector<const Contents*>& taken) {
  for (Node* phi : join->phis) {
    Node* value = value_of(phi->input(edge));
    taken.push_back(nullptr);
    Object* merged = objects_.of(phi);
    if (merged == nullptr) {
      patch(phi->inputs[edge], phi_input(value, heap));
      continue;
    }
    Object* input = virtual_object(value, heap);
    if (input == nullptr || !are_alike(*input->allocation, *merged->allocation)) {
      objects_.escape(*merged);
      continue;
    }
    merged->dependents.push_back(input);
    input->dependents.push_back(merged);
    taken.back() = std::exchange(heap.contents[input->index], nullptr);
  }
}

// Null if the versions cannot be one.
const Contents* Walk::merge(std::span<const Contents* const> versions, std::span<Heap> heaps) {
  if (std::equal(versions.begin() + 1, versions.end(), versions.begin())) return versions.front();
  std::vector<Field> fields;
  for (const Contents* version : versions) {
    if (version == nullptr || version->real != nullptr) return nullptr;
    for (const Field& field : version->fields) {
      bool is_new = true;
      for (const Field& other : fields) {
        if (!are_compatible(field.access, other.access)) return nullptr;
        is_new &= field.access.offset != other.access.offset;
      }
      if (is_new) fields.push_back(field);
    }
  }
  std::vector<Node*> inputs(versions.size());
  for (Field& field : fields) {
    for (size_t i = 0; i < versions.size(); ++i) {
      Node* value = versions[i]->at(field.access.offset);
      inputs[i] = value != nullptr ? value : zero(field.access);
    }
    if (std::equal(inputs.begin() + 1, inputs.end(), inputs.begin())) continue;
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = phi_input(inputs[i], heaps[i]);
    field.value = new_phi(type_of(field.access.width), inputs);
  }
  std::span<Field> kept = graph_.make_array<Field>(fields.size());
  std::copy(fields.begin(), fields.end(), kept.begin());
  return graph_.make<Contents>(kept);
}

void Walk::enter_join() {
  const size_t edges = block_->predecessors.size();
  const size_t phis = block_->phis.size();
  if (edges == 1 && phis == 0) {
    heap_ = results_[block_->predecessors.front()->id].at_end;
    return;
  }
  find_object_phis(edges);
  std::vector<Heap> heaps;
  std::vector<const Contents*> taken;
  for (size_t edge = 0; edge < edges; ++edge) {
    heaps.push_back(results_[block_->predecessors[edge]->id].at_end);
    take_phi_inputs(block_, edge, heaps.back(), taken);
  }
  heap_ = heaps.front();
  for (const Heap& heap : heaps) {
    agree_on_locks(heap_, heap);
    if (heap.resumable != heap_.resumable) heap_.resumable = nullptr;
  }
  std::vector<const Contents*> versions(edges);
  for (size_t index = 0; index < heap_.contents.size(); ++index) {
    if (heap_.contents[index] == nullptr || objects_[index].escapes) continue;
    for (size_t edge = 0; edge < edges; ++edge) versions[edge] = contents_in(heaps[edge], index);
    heap_.contents[index] = merge(versions, heaps);
  }
  for (size_t i = 0; i < phis; ++i) {
    Object* merged = objects_.of(block_->phis[i]);
    if (merged == nullptr) continue;
    for (size_t edge = 0; edge < edges; ++edge) versions[edge] = taken[edge * phis + i];
    const Contents* contents = merge(versions, heaps);
    if (contents == nullptr) objects_.escape(*merged);
    set_contents(*merged, contents);
  }
}

void Walk::enter_loop() {
  heap_ = results_[block_->predecessors.front()->id].at_end;
  find_object_phis(1);
  std::vector<const Contents*> taken;
  take_phi_inputs(block_, 0, heap_, taken);
  for (size_t i = 0; i < taken.size(); ++i) {
    if (const Object* merged = objects_.of(block_->phis[i])) set_contents(*merged, taken[i]);
  }
  for (size_t index = 0; index < heap_.contents.size(); ++index) {
    const Contents*& contents = heap_.contents[index];
    if (contents != nullptr && contents->real == nullptr) contents = open(objects_[index], *contents);
  }
  heap_.resumable = nullptr;
  results_[block_->id].at_start = heap_;
}

// Gives a phi to each field that an earlier walk saw the loop change.
const Contents* Walk::open(Object& object, const Contents& on_entry) {
  const Contents* contents = &on_entry;
  for (auto [loop, access] : object.changed_in_loop) {
    Node* first = on_entry.at(access.offset);
    if (loop != block_->loop || contents->at(access.offset) != first) continue;
    for (const Field& field : contents->fields) {
      if (!are_compatible(field.access, access)) objects_.escape(object);
    }
    std::vector<Node*> inputs(block_->predecessors.size(),
                              first != nullptr ? phi_input(first, heap_) : zero(access));
    Node* phi = new_phi(type_of(access.width), inputs);
    results_[block_->id].open_phis.push_back({&object, access, phi});
    contents = with_field(*contents, {access, phi});
  }
  return contents;
}

void Walk::close_loop(Block* header) {
  const Heap& at_start = results_[header->id].at_start;
  for (size_t edge = 1; edge < header->predecessors.size(); ++edge) {
    heap_ = results_[header->predecessors[edge]->id].at_end;
    agree_on_locks(heap_, at_start);
    std::vector<const Contents*> taken;
    take_phi_inputs(header, edge, heap_, taken);
    for (size_t index = 0; index < at_start.contents.size(); ++index) {
      Object& object = objects_[index];
      if (at_start.contents[index] == nullptr || object.escapes) continue;
      auto phi = std::find(header->phis.begin(), header->phis.end(), object.node);
      close(header, object,
            phi != header->phis.end() ? taken[phi - header->phis.begin()] : contents_in(heap_, index), edge);
    }
  }
}

// Checks that the object comes round as the header took it to be, and completes its phis.
void Walk::close(Block* header, Object& object, const Contents* at_end, size_t edge) {
  const BlockResult& result = results_[header->id];
  const Contents* at_start = result.at_start.contents[object.index];
  if (at_end == nullptr || at_end->real != at_start->real) return objects_.escape(object);
  for (const Contents* version : {at_start, at_end}) {
    for (const Field& field : version->fields) {
      Node* value = at_end->at(field.access.offset);
      auto open = std::find_if(result.open_phis.begin(), result.open_phis.end(), [&](const OpenPhi& phi) {
        return phi.object == &object && phi.access.offset == field.access.offset;
      });
      if (open == result.open_phis.end()) {
        if (value != at_start->at(field.access.offset))
          objects_.note_change(object, header->loop, field.access);
      } else if (!are_compatible(open->access, field.access)) {
        return objects_.escape(object);
      } else {
        open->phi->inputs[edge] = value != nullptr ? phi_input(value, heap_) : zero(field.access);
      }
    }
  }
}

}  // namespace bromo::compiler::escape
