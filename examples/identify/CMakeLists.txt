cmake_minimum_required(VERSION 4.4)
project(identify LANGUAGES CXX)

find_package(likeness 0.1 REQUIRED)

add_executable(identify identify.cc)
target_link_libraries(identify PRIVATE likeness::likeness)
