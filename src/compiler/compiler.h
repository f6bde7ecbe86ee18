#pragma once

namespace bromo {
class Thread;
}

namespace bromo::compiler {

// From now on, hot methods are compiled, unless the options say otherwise. Call it once Java is up.
void start(Thread& thread);

}  // namespace bromo::compiler
