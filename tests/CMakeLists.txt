find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
# Only the linker needs GoogleTest's -pthread. With it, the compiler would refuse our precompiled headers.
set_target_properties(Threads::Threads PROPERTIES INTERFACE_COMPILE_OPTIONS "")

# dimfuzz_test(NAME SOURCES ... USES ...) declares NAME_test, which CTest runs as one test: loading
# LibTorch once per test case would take longer than the cases do.
function(dimfuzz_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE ${arg_USES} GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

dimfuzz_test(lang SOURCES lang/*.cpp USES dimfuzz_lang)
dimfuzz_test(reference SOURCES reference/*.cpp USES dimfuzz_reference)
dimfuzz_test(dimtag SOURCES impl/dimtag_test.cpp USES dimtag)
target_precompile_headers(dimtag_test REUSE_FROM dimtag)
dimfuzz_test(impl_target SOURCES impl/impl_target_test.cpp USES dimfuzz_impl_target)
dimfuzz_test(harness SOURCES check/*.cpp explain/*.cpp traits/*.cpp USES dimfuzz_generator dimfuzz_impl_target)
dimfuzz_test(fuzz SOURCES generate/*.cpp run/*.cpp USES dimfuzz_campaign dimfuzz_impl_target)
dimfuzz_test(planted SOURCES bench/*.cpp USES dimfuzz_hunt)

add_executable(fake_worker fixtures/fake_worker.cpp)
target_link_libraries(fake_worker PRIVATE dimfuzz_targets)
dimfuzz_test(targets SOURCES targets/*.cpp USES dimfuzz_targets)
target_compile_definitions(targets_test PRIVATE FAKE_WORKER="$<TARGET_FILE:fake_worker>")
add_dependencies(targets_test fake_worker)

add_subdirectory(export)
add_subdirectory(properties)
