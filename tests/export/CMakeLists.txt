# Exports the corpus and the cases in fixtures/export/ as gtest files, and runs them.
file(GLOB_RECURSE cases CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/corpus/*.case ../fixtures/export/*.case)
list(FILTER cases EXCLUDE REGEX /corpus/known/)
add_custom_command(OUTPUT all.cc
  COMMAND ${CMAKE_COMMAND} -E rm -rf exported
  COMMAND dimfuzz export --to gtest --out exported ${cases}
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/join_tests.cmake
  DEPENDS dimfuzz ${cases} join_tests.cmake
  COMMENT "Exporting the corpus"
  VERBATIM)
add_executable(exported_test all.cc)
target_compile_options(exported_test PRIVATE -O0 -Wno-unused-variable)
target_link_libraries(exported_test PRIVATE dimtag GTest::gtest_main)
add_test(NAME exported COMMAND exported_test --gtest_brief --gtest_filter=-*.fails_*)
foreach(name IN ITEMS alone dtype length refusal size value)
  add_test(NAME exported_fails_${name} COMMAND exported_test --gtest_filter=*.fails_${name})
  set_tests_properties(exported_fails_${name} PROPERTIES PASS_REGULAR_EXPRESSION " 1 FAILED TEST")
endforeach()
