#include "model/library.h"

namespace bromo::library {

constinit LibraryClasses classes;
constinit LibraryFields fields;

}  // namespace bromo::library
