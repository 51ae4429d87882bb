find_package(inja REQUIRED)

# The page is built into the program.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)
file(READ page.html page)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"" @ONLY)

dimfuzz_library(report
  SOURCES *.cpp
  USES dimfuzz_harness
  PRIVATE nlohmann_json::nlohmann_json pantor::inja)
target_include_directories(dimfuzz_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
