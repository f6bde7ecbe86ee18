#pragma once

// Code keeps its address randomisation, so the image holds no address of it. Methods get theirs back one by
// one, when first called, which leaves the pages of all the others clean.

namespace bromo::cache {

// Each replaces the addresses with something that can be saved.
void detach_native_functions();
void detach_entries();

// Stops the VM if metadata holds any address of this process's, other than entries.
void check_metadata_is_self_contained();

// After the image is mapped, before any Java runs.
void reattach_code();

}  // namespace bromo::cache
