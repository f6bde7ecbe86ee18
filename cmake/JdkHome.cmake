# Lays out BROMO_HOME, a JAVA_HOME with the stock JDK's launchers and library and an empty lib/server.

set(BROMO_JDK "$ENV{JAVA_HOME}" CACHE PATH "The JDK 25 that supplies the class library")
set(BROMO_HOME ${PROJECT_BINARY_DIR}/jdk)

if(NOT EXISTS "${BROMO_JDK}/release" OR NOT EXISTS "${BROMO_JDK}/include/jni.h")
  message(FATAL_ERROR "'${BROMO_JDK}' is not a JDK. Set JAVA_HOME or BROMO_JDK to a JDK 25, or use ./dev build.")
endif()
file(STRINGS ${BROMO_JDK}/release jdk_version REGEX "^JAVA_VERSION=")
if(NOT jdk_version MATCHES "=\"25[\".]")
  message(FATAL_ERROR "Bromo needs JDK 25, but ${BROMO_JDK} has ${jdk_version}. Set BROMO_JDK, or use ./dev build.")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${BROMO_JDK}/release)

file(TIMESTAMP ${BROMO_JDK}/release jdk_time)
set(jdk_identity "${BROMO_JDK} ${jdk_version} ${jdk_time}")
if(jdk_identity STREQUAL BROMO_HOME_SOURCE AND EXISTS ${BROMO_HOME}/release)
  return()
endif()

file(REMOVE_RECURSE ${BROMO_HOME})
file(MAKE_DIRECTORY ${BROMO_HOME}/bin ${BROMO_HOME}/lib/server)

# A launcher finds its home through /proc/self/exe, so a link would start HotSpot.
file(GLOB launchers RELATIVE ${BROMO_JDK} ${BROMO_JDK}/bin/*)
foreach(launcher IN LISTS launchers)
  file(COPY_FILE ${BROMO_JDK}/${launcher} ${BROMO_HOME}/${launcher})
endforeach()

file(GLOB library RELATIVE ${BROMO_JDK} ${BROMO_JDK}/lib/*)
list(REMOVE_ITEM library lib/server lib/client lib/zero lib/jvm.cfg)
file(WRITE ${BROMO_HOME}/lib/jvm.cfg "-server KNOWN\n-client IGNORE\n")
foreach(entry IN LISTS library ITEMS conf include release)
  file(CREATE_LINK ${BROMO_JDK}/${entry} ${BROMO_HOME}/${entry} SYMBOLIC)
endforeach()
set(BROMO_HOME_SOURCE "${jdk_identity}" CACHE INTERNAL "The JDK that BROMO_HOME was laid out from")
