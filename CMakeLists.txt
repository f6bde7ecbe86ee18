cmake_minimum_required(VERSION 3.22)
project(Bromo VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(BROMO_WERROR "Treat warnings as errors" OFF)
option(BROMO_FUZZ "Offer class_fuzzer, which runs the parser and verifier under libFuzzer and sanitizers" OFF)
include(cmake/JdkHome.cmake)

add_compile_options(-Wall -Wextra -Wno-invalid-offsetof -fno-exceptions -fno-strict-aliasing
                    -fno-omit-frame-pointer -ftls-model=initial-exec -ffunction-sections -fdata-sections
                    $<$<BOOL:${BROMO_WERROR}>:-Werror>)
add_compile_definitions(XBYAK_NO_EXCEPTION XBYAK_NO_OP_NAMES BROMO_VERSION="${PROJECT_VERSION}")
include_directories(src)

enable_testing()
add_custom_target(unit_tests)

# Each folder may use only the folders before it, which .ci/lint checks.
set(BROMO_LAYERS support classfile model verifier heap abi runtime loading x64 interpreter compiler cache jdk)
set(below "")
foreach(layer IN LISTS BROMO_LAYERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cc)
  if(sources)
    add_library(${layer} STATIC ${sources})
    target_link_libraries(${layer} PUBLIC ${below})
    set(below ${layer})
    list(APPEND libraries ${layer})
  endif()
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS tests/unit/${layer}/*.cc)
  if(tests)
    add_executable(${layer}_test EXCLUDE_FROM_ALL ${tests})
    target_compile_options(${layer}_test PRIVATE -fexceptions -O0)
    target_compile_definitions(${layer}_test PRIVATE BROMO_JDK="${BROMO_JDK}")
    target_include_directories(${layer}_test PRIVATE tests/unit)
    target_link_libraries(${layer}_test PRIVATE ${below} gtest gtest_main rapidcheck)
    add_dependencies(unit_tests ${layer}_test)
    add_test(NAME ${layer} COMMAND ${layer}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${layer} PROPERTIES TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
  endif()
endforeach()
if(TARGET heap)
  target_compile_options(heap PRIVATE -march=x86-64-v2)  # Compaction counts bits.
endif()
if(TARGET jdk)
  target_include_directories(jdk SYSTEM PUBLIC ${BROMO_JDK}/include ${BROMO_JDK}/include/linux)
  target_link_libraries(jdk PUBLIC libdeflate.a)
endif()

# Nothing in the VM calls its entry points, so every object is linked and the linker drops what is unused.
# A shared libstdc++ would add a millisecond to each start.
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(jvm SHARED ${objects})
target_link_libraries(jvm PRIVATE libdeflate.a)
target_link_options(jvm PRIVATE -static-libstdc++ -static-libgcc LINKER:--build-id,--gc-sections,-z,defs,-z,noexecstack
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/libjvm.map)
set_target_properties(jvm PROPERTIES LINKER_LANGUAGE CXX LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/libjvm.map
                                     LIBRARY_OUTPUT_DIRECTORY ${BROMO_HOME}/lib/server)
if(TARGET jdk_test)
  add_dependencies(jdk_test jvm)  # It loads the library, as an embedding program would.
endif()

add_executable(options_page EXCLUDE_FROM_ALL tools/options_page.cc)
target_link_libraries(options_page PRIVATE support)

if(BROMO_FUZZ)
  file(GLOB_RECURSE fuzzed CONFIGURE_DEPENDS src/classfile/*.cc src/verifier/*.cc)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  add_executable(class_fuzzer EXCLUDE_FROM_ALL tests/fuzz/class_fuzzer.cc ${fuzzed})
  target_include_directories(class_fuzzer PRIVATE tests/unit)
  target_compile_options(class_fuzzer PRIVATE ${sanitizers} -O1 -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  target_link_libraries(class_fuzzer PRIVATE support ${sanitizers})
endif()

include(cmake/BootImages.cmake OPTIONAL)
