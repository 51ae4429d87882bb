# The command with its data, and the library dimfuzz::dimfuzz. `impl/` installs dimtag when it is built alone.
set_target_properties(dimfuzz PROPERTIES INSTALL_RPATH $ORIGIN/../lib INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS dimfuzz DESTINATION bin)
install(DIRECTORY targets/python corpus/known docs DESTINATION share/dimfuzz PATTERN __pycache__ EXCLUDE)

# Parsing cases, the reference, checking and shrinking, and both sides of the worker protocol.
add_library(dimfuzz_library INTERFACE)
add_library(dimfuzz::dimfuzz ALIAS dimfuzz_library)
target_link_libraries(dimfuzz_library INTERFACE dimfuzz_harness dimfuzz_targets)
set_target_properties(dimfuzz_library PROPERTIES EXPORT_NAME dimfuzz)
install(TARGETS dimfuzz_library dimfuzz_lang dimfuzz_reference dimfuzz_harness dimfuzz_targets
  EXPORT dimfuzz DESTINATION lib INCLUDES DESTINATION include/dimfuzz)
dimfuzz_install_package(dimfuzz fmt nlohmann_json reproc++)

# A header that has moved can still be included by its old path.
set(forwarders ${PROJECT_BINARY_DIR}/forwarders)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/public-headers.txt)
file(STRINGS cmake/public-headers.txt lines REGEX ^[a-z])
foreach(line IN LISTS lines)
  separate_arguments(old_paths UNIX_COMMAND ${line})
  list(POP_FRONT old_paths header)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION include/dimfuzz/${folder})
  foreach(old_path IN LISTS old_paths)
    file(CONFIGURE OUTPUT ${forwarders}/${old_path} CONTENT "#pragma once\n#include \"${header}\"\n")
  endforeach()
endforeach()
target_include_directories(dimfuzz_library INTERFACE $<BUILD_INTERFACE:${forwarders}>)
install(DIRECTORY ${forwarders}/ DESTINATION include/dimfuzz)
