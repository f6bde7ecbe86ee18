#pragma once

// Code keeps its address randomisation, so the image holds no address of it. Methods get theirs back one by
// one, when first called, which leaves the pages of all the others clean.

namespace bromo::cache {

// Replaces every method's entry and native function with something that can be saved.
void detach_code();

// After the image is mapped, before any Java runs.
void reattach_code();

}  // namespace bromo::cache
