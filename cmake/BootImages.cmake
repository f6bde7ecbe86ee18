# The VM writes its own boot images, one for each set of modules that the JDK's launchers ask for most.
option(BROMO_BOOT_IMAGES "Make the boot images in every build" ON)

set(warmup_source ${PROJECT_SOURCE_DIR}/src/jdk/image/ImageWarmup.java)
set(warmup_classes ${PROJECT_BINARY_DIR}/image-warmup)
add_custom_command(
  OUTPUT ${warmup_classes}.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${warmup_classes}
  COMMAND ${BROMO_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 --patch-module java.base=${PROJECT_SOURCE_DIR}/src/jdk/image
          -d ${warmup_classes} ${warmup_source}
  COMMAND ${CMAKE_COMMAND} -E touch ${warmup_classes}.stamp
  DEPENDS ${warmup_source}
  VERBATIM)

set(image_stamps "")
function(add_boot_image name)
  set(stamp ${PROJECT_BINARY_DIR}/image-${name}.stamp)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -E env --unset=JAVA_TOOL_OPTIONS --unset=_JAVA_OPTIONS --unset=JDK_JAVA_OPTIONS
            ${BROMO_HOME}/bin/java -XX:DumpBootImage=${warmup_classes} ${ARGN} -version
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS jvm ${warmup_classes}.stamp
    COMMENT "Writing the boot image for ${name}"
    VERBATIM)
  set(image_stamps ${image_stamps} ${stamp} PARENT_SCOPE)
endfunction()

add_boot_image(class-path)
add_boot_image(javac -Djdk.module.main=jdk.compiler --add-modules=ALL-DEFAULT)
foreach(module jdk.compiler jdk.jartool jdk.javadoc jdk.jdeps)
  add_boot_image(${module} -Djdk.module.main=${module})
endforeach()

if(BROMO_BOOT_IMAGES)
  add_custom_target(boot_images ALL DEPENDS ${image_stamps})
else()
  add_custom_target(boot_images DEPENDS ${image_stamps})
endif()
