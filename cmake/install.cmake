# The command with its data, and the library dimfuzz::dimfuzz. `impl/` installs dimtag when it is built alone.
set_target_properties(dimfuzz PROPERTIES INSTALL_RPATH $ORIGIN/../lib INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS dimfuzz DESTINATION bin)
install(DIRECTORY targets/python corpus/known docs DESTINATION share/dimfuzz
  PATTERN __pycache__ EXCLUDE PATTERN test_*.py EXCLUDE PATTERN fake_worker.py EXCLUDE)

# Parsing cases, the reference, checking and shrinking, and both sides of the worker protocol.
add_library(dimfuzz_library INTERFACE)
add_library(dimfuzz::dimfuzz ALIAS dimfuzz_library)
target_link_libraries(dimfuzz_library INTERFACE dimfuzz_harness dimfuzz_targets)
set_target_properties(dimfuzz_library PROPERTIES EXPORT_NAME dimfuzz)
install(TARGETS dimfuzz_library dimfuzz_lang dimfuzz_reference dimfuzz_harness dimfuzz_targets
  EXPORT dimfuzz DESTINATION lib INCLUDES DESTINATION include/dimfuzz)
install(DIRECTORY lang reference harness targets DESTINATION include/dimfuzz
  FILES_MATCHING PATTERN *.hpp PATTERN faulty_target.hpp EXCLUDE PATTERN groups.hpp EXCLUDE
  PATTERN distinct_values.hpp EXCLUDE PATTERN impl EXCLUDE PATTERN python EXCLUDE)
dimfuzz_install_package(dimfuzz fmt nlohmann_json reproc++)
