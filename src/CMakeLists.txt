# One library for each folder. The arguments after its name are all that it may use.
function(likeness_folder name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  add_library(likeness_${name} OBJECT ${sources})
  # Highway compiles such a file again for each kind of CPU.
  set_property(SOURCE ${name}/kernels.cc PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(likeness_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include .)
  target_link_libraries(likeness_${name} PUBLIC ${ARGN})
  set(folders ${folders} likeness_${name} PARENT_SCOPE)
endfunction()

likeness_folder(core PkgConfig::GLib PkgConfig::GModule PkgConfig::Sodium Threads::Threads)
likeness_folder(algebra likeness_core Eigen3::Eigen ${OpenBLAS_LIBRARIES})
likeness_folder(image likeness_core PkgConfig::TurboJpeg PkgConfig::Vips opencv_imgproc opencv_imgcodecs)
likeness_folder(network likeness_core Eigen3::Eigen hwy::hwy onnxruntime::onnxruntime dlib::dlib)
likeness_folder(models likeness_network CURL::libcurl nlohmann_json::nlohmann_json)
likeness_folder(face likeness_algebra likeness_image likeness_models opencv_features2d)
likeness_folder(match likeness_algebra likeness_models)
likeness_folder(metric likeness_match)
likeness_folder(sketch likeness_core hwy::hwy)
likeness_folder(database likeness_core SQLiteCpp PkgConfig::Pq)
likeness_folder(gallery likeness_sketch likeness_database)
likeness_folder(engine likeness_face likeness_match likeness_gallery)
likeness_folder(staff likeness_engine)
likeness_folder(dataset likeness_image Eigen3::Eigen)
likeness_folder(evaluate likeness_engine likeness_dataset)
likeness_folder(train likeness_evaluate likeness_metric)
likeness_folder(video likeness_image)
likeness_folder(track likeness_engine likeness_video)
likeness_folder(wire likeness_engine)
likeness_folder(report likeness_evaluate likeness_wire)
likeness_folder(upkeep likeness_wire likeness_dataset)
likeness_folder(doctor likeness_upkeep likeness_video)
likeness_folder(gate likeness_track likeness_wire PkgConfig::Mosquitto tomlplusplus::tomlplusplus)
likeness_folder(http likeness_core httplib::httplib)
likeness_folder(server likeness_gate likeness_http)
include(../cmake/Page.cmake)

# For programs that use the API in include/likeness. It finds its modules and data from its own place.
add_library(likeness_library SHARED)
add_library(likeness::likeness ALIAS likeness_library)
target_link_libraries(likeness_library PRIVATE ${folders} PUBLIC Eigen3::Eigen)
target_link_options(likeness_library PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined)
target_compile_features(likeness_library PUBLIC cxx_std_23)
target_compile_definitions(likeness_library PUBLIC ${LIKENESS_EIGEN_ALIGNMENT})
file(GLOB headers CONFIGURE_DEPENDS ../include/likeness/*.h)
target_sources(likeness_library PUBLIC FILE_SET HEADERS BASE_DIRS ../include FILES ${headers})
set_target_properties(likeness_library PROPERTIES OUTPUT_NAME likeness EXPORT_NAME likeness
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# For this project's own programs, which also use the headers in src.
add_library(likeness_inside INTERFACE)
target_link_libraries(likeness_inside INTERFACE likeness_library ${folders})

likeness_folder(cli likeness_inside CLI11::CLI11 indicators::indicators)
add_executable(likeness cli/main.cc)
target_link_libraries(likeness PRIVATE likeness_cli)

function(likeness_module name)
  add_library(likeness_${name} MODULE ${ARGN})
  target_include_directories(likeness_${name} PRIVATE . ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(likeness_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/likeness)
endfunction()

likeness_module(ffmpeg video/ffmpeg/module.cc)
target_link_libraries(likeness_ffmpeg PRIVATE opencv_imgproc opencv_videoio PkgConfig::AvUtil)
add_dependencies(likeness_library likeness_ffmpeg)

# LibTorch has an environment of its own, which `make trainer` installs.
if(EXISTS ${LIKENESS_TORCH}/lib/libtorch_cpu.so)
  likeness_module(torch train/torch/interpreter.cc train/torch/module.cc)
  target_include_directories(likeness_torch SYSTEM PRIVATE ${LIKENESS_TORCH}/include)
  target_compile_definitions(likeness_torch PRIVATE AT_PER_OPERATOR_HEADERS)
  target_link_libraries(likeness_torch PRIVATE ${LIKENESS_TORCH}/lib/libtorch_cpu.so
                                               ${LIKENESS_TORCH}/lib/libc10.so)
endif()

foreach(folder IN ITEMS cli evaluate server)
  target_compile_definitions(likeness_${folder} PRIVATE LIKENESS_VERSION="${PROJECT_VERSION}")
endforeach()

if(NOT BUILD_TESTING)
  return()
endif()

# Tests sit beside their source, and share one program, which links faster than many.
file(GLOB tests CONFIGURE_DEPENDS */*_test.cc testing/*.cc)
set(computing ${tests})
set(waiting_folders "/src/(cli|core|gallery|testing)/")
list(FILTER tests INCLUDE REGEX ${waiting_folders})
list(FILTER computing EXCLUDE REGEX ${waiting_folders})
add_library(likeness_computing_tests OBJECT EXCLUDE_FROM_ALL ${computing})
target_link_libraries(likeness_computing_tests PUBLIC likeness_inside GTest::gmock_main)
add_executable(likeness_tests EXCLUDE_FROM_ALL ${tests})
target_link_libraries(likeness_tests PRIVATE likeness_computing_tests)
# Both compile much faster so. The second kind mostly wait for the library or the program.
target_compile_options(likeness_computing_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(likeness_tests PRIVATE $<$<CONFIG:Release>:-O0>)
target_compile_definitions(likeness_tests PRIVATE
             LIKENESS_SHARED="${LIKENESS_SHARED}" LIKENESS_SOURCE="${PROJECT_SOURCE_DIR}"
             LIKENESS_PROGRAM="$<TARGET_FILE:likeness>" LIKENESS_TOOLS="${LIKENESS_TOOLS}")
include(GoogleTest)
gtest_discover_tests(likeness_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# The server is tested as its users meet it: from another language, and in a browser.
file(GLOB scripts CONFIGURE_DEPENDS */*.test.js ../web/tests/*.test.js)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME Server.${name} COMMAND ${PROJECT_SOURCE_DIR}/.deps/web/bin/node ${script})
  set_tests_properties(Server.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "LIKENESS_BUILD=${PROJECT_BINARY_DIR};LIKENESS_SHARED=${LIKENESS_SHARED};LIKENESS_TOOLS=${LIKENESS_TOOLS}")
endforeach()
