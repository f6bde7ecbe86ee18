#pragma once

namespace bromo {
class Profile;
class Thread;
struct Method;
}  // namespace bromo

namespace bromo::compiler {

// From now on, hot methods are compiled, unless the options say otherwise. Call it once Java is up.
void start(Thread& thread);

// Whether quick code that was made beforehand may be installed: the compiler runs, and no option picks or
// alters what it compiles.
bool wants_quick_code();
// Asked first whenever a method is warm. Returns whether it installed such code.
extern bool (*saved_code_source)(Method& method);
// Starts the counts after which quick code asks for the full budget.
void arm_profile(Profile& profile);

}  // namespace bromo::compiler
