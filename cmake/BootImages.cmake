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

set(bromo ${CMAKE_COMMAND} -E env --unset=JAVA_TOOL_OPTIONS --unset=_JAVA_OPTIONS --unset=JDK_JAVA_OPTIONS
          ${BROMO_HOME}/bin/java)
set(lists ${PROJECT_BINARY_DIR}/image-lists)
file(MAKE_DIRECTORY ${lists})

# Records which classes one run of a tool loads. That depends on the JDK, and not on the VM's code.
function(add_class_list name)
  add_custom_command(
    OUTPUT ${lists}/${name}
    COMMAND ${bromo} -Xshare:off -Xlog:class+load:file=${name}:none:filecount=0 ${ARGN} > ${name}.out
    DEPENDS ${BROMO_JDK}/release
    WORKING_DIRECTORY ${lists}
    COMMENT "Listing the classes that ${name} loads"
    VERBATIM)
endfunction()

set(image_stamps "")
function(add_boot_image name list)
  set(stamp ${PROJECT_BINARY_DIR}/image-${name}.stamp)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${bromo} -XX:DumpBootImage=${warmup_classes} -XX:ExtraSharedClassListFile=${lists}/${list} ${ARGN} -version
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS jvm ${warmup_classes}.stamp ${lists}/${list}
    COMMENT "Writing the boot image for ${name}"
    VERBATIM)
  set(image_stamps ${image_stamps} ${stamp} PARENT_SCOPE)
endfunction()

add_class_list(common ${PROJECT_SOURCE_DIR}/examples/Tour.java)
add_class_list(javac -m jdk.compiler/com.sun.tools.javac.Main -d classes ${PROJECT_SOURCE_DIR}/examples/Tour.java)
add_class_list(javap -m jdk.jdeps/com.sun.tools.javap.Main -c -p java.lang.Thread)
add_custom_command(
  OUTPUT ${lists}/base
  COMMAND grep -h " jrt:/java.base$" common javac > base
  DEPENDS ${lists}/common ${lists}/javac
  WORKING_DIRECTORY ${lists}
  VERBATIM)

add_boot_image(class-path base)
add_boot_image(source-files common -Djdk.module.main=jdk.compiler --add-modules=ALL-DEFAULT)
add_boot_image(jdk.compiler javac -Djdk.module.main=jdk.compiler)
add_boot_image(jdk.jdeps javap -Djdk.module.main=jdk.jdeps)
add_boot_image(jdk.javadoc javac -Djdk.module.main=jdk.javadoc)

if(BROMO_BOOT_IMAGES)
  add_custom_target(boot_images ALL DEPENDS ${image_stamps})
else()
  add_custom_target(boot_images DEPENDS ${image_stamps})
endif()
add_dependencies(boot_images jvm)
