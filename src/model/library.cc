#include "model/library.h"

#include "model/image_state.h"

namespace bromo::library {

BROMO_IMAGE_STATE LibraryClasses classes;
BROMO_IMAGE_STATE LibraryFields fields;

}  // namespace bromo::library
