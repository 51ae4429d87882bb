cmake_minimum_required(VERSION 3.28)
project(pin LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(dimfuzz REQUIRED)
add_executable(pin pin.cpp)
target_link_libraries(pin PRIVATE dimfuzz::dimfuzz)
