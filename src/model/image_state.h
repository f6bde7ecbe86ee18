#pragma once

// Marks a global that the boot image saves and restores byte for byte. So it is plain data, and any pointer
// in it leads to metadata or a root slot, whose addresses are the same in every run that uses the image.
#define BROMO_IMAGE_STATE [[gnu::section("bromo_image_state")]] constinit
