# Builds dimfuzz without LibTorch, and has CTest fuzz a Python library with it.
cmake_minimum_required(VERSION 3.28)
project(fuzz_my_library LANGUAGES CXX)

set(DIMFUZZ_REPOSITORY "" CACHE STRING "The git URL of dimfuzz")
set(DIMFUZZ_WITH_IMPL OFF)
include(FetchContent)
FetchContent_Declare(dimfuzz GIT_REPOSITORY "${DIMFUZZ_REPOSITORY}" GIT_TAG HEAD)
FetchContent_MakeAvailable(dimfuzz)

enable_testing()
add_test(NAME fuzz
  COMMAND dimfuzz fuzz --target "exec:python3 adapter.py" --cases 200 --seed 1 --out ${PROJECT_BINARY_DIR}/out
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/../numpy-adapter)
