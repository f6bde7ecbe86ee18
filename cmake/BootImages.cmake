# The VM writes its own boot images, one for each set of modules that the JDK's launchers ask for most.
option(BROMO_BOOT_IMAGES "Make the boot images in every build" ON)

set(image_sources ${PROJECT_SOURCE_DIR}/src/jdk/image)
set(warmup_classes ${PROJECT_BINARY_DIR}/image-warmup)
set(training ${image_sources}/training/Training.java)
set(lists ${PROJECT_BINARY_DIR}/image-lists)
file(MAKE_DIRECTORY ${lists})

set(clean_env ${CMAKE_COMMAND} -E env --unset=JAVA_TOOL_OPTIONS --unset=_JAVA_OPTIONS --unset=JDK_JAVA_OPTIONS)
set(bromo ${clean_env} ${BROMO_HOME}/bin/java)

add_custom_command(
  OUTPUT ${lists}/training.jar
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${warmup_classes} training
  COMMAND ${BROMO_JDK}/bin/javac --patch-module java.base=${image_sources}/warmup -d ${warmup_classes}
          ${image_sources}/warmup/ImageWarmup.java
  COMMAND ${BROMO_JDK}/bin/javac -d training ${training}
  COMMAND ${BROMO_JDK}/bin/jar cfe training.jar Training -C training .
  DEPENDS ${image_sources}/warmup/ImageWarmup.java ${training} ${BROMO_JDK}/release
  WORKING_DIRECTORY ${lists}
  VERBATIM)

# Records which classes and methods one run uses. That depends on the JDK, and not on the VM's code.
function(add_image_list name)
  add_custom_command(
    OUTPUT ${lists}/${name}.list
    COMMAND ${bromo} -Xint -Xshare:off -Xlog:class+load=trace:file=${name}.list:none:filecount=0 ${ARGN} > ${name}.out
    DEPENDS ${lists}/training.jar
    WORKING_DIRECTORY ${lists}
    COMMENT "Listing what ${name} uses"
    VERBATIM)
endfunction()

set(image_stamps "")
function(add_boot_image name)
  cmake_parse_arguments(PARSE_ARGV 1 image "" "" "LISTS;OPTIONS")
  list(TRANSFORM image_LISTS REPLACE ".+" "${lists}/\\0.list")
  add_custom_command(
    OUTPUT ${lists}/${name}.stamp
    COMMAND ${CMAKE_COMMAND} -E cat ${image_LISTS} > ${name}.all
    COMMAND ${bromo} -XX:DumpBootImage=${warmup_classes} -XX:ExtraSharedClassListFile=${name}.all ${image_OPTIONS} -version
    COMMAND ${CMAKE_COMMAND} -E touch ${name}.stamp
    DEPENDS jvm ${image_LISTS}
    WORKING_DIRECTORY ${lists}
    COMMENT "Writing the boot image for ${name}"
    VERBATIM)
  set(image_stamps ${image_stamps} ${lists}/${name}.stamp PARENT_SCOPE)
endfunction()

add_image_list(library -jar training.jar)
add_image_list(source-launcher ${training})
add_image_list(javac -m jdk.compiler/com.sun.tools.javac.Main -g -d compiled ${training})
add_image_list(javap -m jdk.jdeps/com.sun.tools.javap.Main -c -p java.lang.Thread)

add_boot_image(class-path LISTS library)
add_boot_image(all-modules LISTS source-launcher javac OPTIONS -Djdk.module.main=jdk.compiler --add-modules=ALL-DEFAULT)
add_boot_image(jdk.compiler LISTS javac OPTIONS -Djdk.module.main=jdk.compiler)
add_boot_image(jdk.javadoc LISTS javac OPTIONS -Djdk.module.main=jdk.javadoc)
add_boot_image(jdk.jdeps LISTS javap OPTIONS -Djdk.module.main=jdk.jdeps)

if(BROMO_BOOT_IMAGES)
  add_custom_target(boot_images ALL DEPENDS ${image_stamps})
else()
  add_custom_target(boot_images DEPENDS ${image_stamps})
endif()
add_dependencies(boot_images jvm)
