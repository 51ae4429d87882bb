cmake_minimum_required(VERSION 3.28)
project(centre LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(dimtag REQUIRED)
add_executable(centre centre.cpp)
target_link_libraries(centre PRIVATE dimtag::dimtag)
