# A host project that finds the installed adapter, for .ci/tool.
cmake_minimum_required(VERSION 3.20)
project(occt_host CXX)

find_package(vde_collision CONFIG REQUIRED COMPONENTS occt)
add_executable(count_findings count_findings.cpp)
target_link_libraries(count_findings PRIVATE vde::occt)
