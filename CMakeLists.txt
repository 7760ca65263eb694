cmake_minimum_required(VERSION 4.4)
project(likeness VERSION 0.1.0 LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Likeness needs GCC 16 or later. `make build` installs it.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # clang-tidy cannot read the flags that scanning adds.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # The libraries stay where they were found.
add_compile_options(-fno-semantic-interposition)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
add_link_options(LINKER:--as-needed) # Each library that is loaded slows the start.

set(LIKENESS_DATA_FOLDER ${PROJECT_BINARY_DIR}/share/likeness)
set(LIKENESS_SHARED ${PROJECT_SOURCE_DIR}/../shared
    CACHE PATH "Folder of published weights (models/) and test photos (data/); may be absent")
set(LIKENESS_TORCH ${PROJECT_SOURCE_DIR}/.deps/train
    CACHE PATH "Where LibTorch is installed, for `likeness train`; may be absent")

option(BUILD_TESTING "Offer the tests and the benchmarks, which need all of environment.yml" ON)
option(LIKENESS_PYTHON "Build the Python module" ON)

include(cmake/Dependencies.cmake)
enable_testing()
add_subdirectory(src)
include(cmake/Packs.cmake)
include(cmake/Install.cmake)
if(LIKENESS_PYTHON)
  add_subdirectory(python)
endif()

if(NOT BUILD_TESTING)
  return()
endif()

# These use the product as it is installed or documented.
file(GLOB scripts CONFIGURE_DEPENDS python/tests/*_test.py tests/*_test.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME Use.${name} COMMAND Python::Interpreter -m pytest -q -rs ${script})
  set_tests_properties(Use.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "LIKENESS_BUILD=${PROJECT_BINARY_DIR};LIKENESS_SHARED=${LIKENESS_SHARED}")
endforeach()

# For developers; `make test` builds them too, so that they keep compiling.
add_custom_target(developer_programs DEPENDS likeness_tests python_module)
file(GLOB programs CONFIGURE_DEPENDS bench/*.cc examples/*/*.cc tools/*.cc)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE likeness_inside)
  add_dependencies(developer_programs ${name})
endforeach()
# `make fuzz` links it with another compiler.
add_library(fuzz_entry OBJECT EXCLUDE_FROM_ALL tools/fuzz/entry.cc)
target_link_libraries(fuzz_entry PRIVATE likeness_inside)
