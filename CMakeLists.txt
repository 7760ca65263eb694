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
add_compile_options(-fno-semantic-interposition)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
add_link_options(LINKER:--as-needed) # Each library that is loaded slows the start.

set(LIKENESS_DATA_FOLDER ${PROJECT_BINARY_DIR}/share/likeness)
set(LIKENESS_SHARED ${PROJECT_SOURCE_DIR}/../shared
    CACHE PATH "Folder of published weights (models/) and test photos (data/); may be absent")
set(LIKENESS_TORCH ${PROJECT_SOURCE_DIR}/.deps/train
    CACHE PATH "Where LibTorch is installed, for `likeness train`; may be absent")

include(cmake/Dependencies.cmake)
enable_testing()
add_subdirectory(src)
include(cmake/Packs.cmake)

# For developers; `make test` builds them too, so that they keep compiling.
add_custom_target(developer_programs DEPENDS likeness_tests)
file(GLOB programs CONFIGURE_DEPENDS bench/*.cc tools/*.cc)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE likeness_inside)
  add_dependencies(developer_programs ${name})
endforeach()
