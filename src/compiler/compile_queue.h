#pragma once

#include <span>

#include "compiler/front.h"
#include "support/function_ref.h"

namespace bromo {
class Thread;
struct Class;
}  // namespace bromo

namespace bromo::compiler {

// Asks the compiler's threads for that code. Asking again moves it up the queue. Without background
// compilation it waits for the result, which is a safepoint.
//
// Returns false if the code will never come: the compiler refused the method, or has tried too often.
bool request_compilation(Thread& thread, const Request& request);

bool queue_is_empty();

// How often the method has been compiled, for any entry.
int times_compiled(const Method& method);

// Runs `action` while nothing is being compiled. A safepoint.
void without_compiling(Thread& thread, FunctionRef<void()> action);

// The world is stopped, and these classes are about to be freed or redefined.
void forget_requests(std::span<Class* const> dead);

}  // namespace bromo::compiler
