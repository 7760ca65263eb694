# One library for each folder. The arguments after its name are all that it may use.
function(likeness_folder name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  add_library(likeness_${name} STATIC ${sources})
  # Highway compiles such a file again for each kind of CPU.
  set_property(SOURCE ${name}/kernels.cc PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(likeness_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include .)
  target_link_libraries(likeness_${name} PUBLIC ${ARGN})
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
likeness_folder(gallery likeness_sketch SQLiteCpp)
likeness_folder(engine likeness_face likeness_match likeness_gallery)
likeness_folder(staff likeness_engine)
likeness_folder(dataset likeness_image Eigen3::Eigen)
likeness_folder(evaluate likeness_engine likeness_dataset)
likeness_folder(train likeness_evaluate likeness_metric)
likeness_folder(report likeness_evaluate)
likeness_folder(video likeness_image)
likeness_folder(track likeness_engine likeness_video)
likeness_folder(wire likeness_engine)
likeness_folder(gate likeness_track likeness_wire PkgConfig::Mosquitto tomlplusplus::tomlplusplus)
likeness_folder(http likeness_core httplib::httplib)
likeness_folder(server likeness_gate likeness_http)
include(../cmake/Page.cmake)

# For programs that use the API in include/likeness.
add_library(likeness_api INTERFACE)
target_link_libraries(likeness_api INTERFACE likeness_staff likeness_train likeness_report likeness_server)
target_compile_features(likeness_api INTERFACE cxx_std_23)
add_library(likeness::likeness ALIAS likeness_api)

likeness_folder(cli likeness::likeness CLI11::CLI11 indicators::indicators)

add_library(likeness_ffmpeg MODULE video/ffmpeg/module.cc)
target_include_directories(likeness_ffmpeg PRIVATE .)
target_link_libraries(likeness_ffmpeg PRIVATE opencv_imgproc opencv_videoio PkgConfig::AvUtil)
set_property(TARGET likeness_ffmpeg PROPERTY LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(likeness_video likeness_ffmpeg)
set_property(SOURCE video/ffmpeg.cc
             PROPERTY COMPILE_DEFINITIONS LIKENESS_FFMPEG_MODULE="$<TARGET_FILE:likeness_ffmpeg>")

# LibTorch has an environment of its own, which `make trainer` installs.
if(EXISTS ${LIKENESS_TORCH}/lib/libtorch_cpu.so)
  add_library(likeness_torch MODULE train/torch/interpreter.cc train/torch/module.cc)
  target_include_directories(likeness_torch PRIVATE . ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(likeness_torch SYSTEM PRIVATE ${LIKENESS_TORCH}/include)
  target_compile_definitions(likeness_torch PRIVATE AT_PER_OPERATOR_HEADERS)
  target_link_libraries(likeness_torch PRIVATE ${LIKENESS_TORCH}/lib/libtorch_cpu.so
                                               ${LIKENESS_TORCH}/lib/libc10.so)
  set_property(TARGET likeness_torch PROPERTY LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()
set_property(SOURCE train/learner.cc PROPERTY COMPILE_DEFINITIONS
             LIKENESS_TORCH_MODULE="${PROJECT_BINARY_DIR}/lib/liblikeness_torch.so")

set_property(SOURCE models/catalogue.cc
             PROPERTY COMPILE_DEFINITIONS LIKENESS_DATA_FOLDER="${LIKENESS_DATA_FOLDER}")
set_property(SOURCE cli/arguments.cc evaluate/cache.cc server/general_routes.cc
             PROPERTY COMPILE_DEFINITIONS LIKENESS_VERSION="${PROJECT_VERSION}")

add_executable(likeness cli/main.cc)
target_link_libraries(likeness PRIVATE likeness_cli)

# Tests sit beside their source, and share one program, which links faster than many.
file(GLOB tests CONFIGURE_DEPENDS */*_test.cc testing/*.cc)
add_executable(likeness_tests EXCLUDE_FROM_ALL ${tests})
target_link_libraries(likeness_tests PRIVATE likeness::likeness GTest::gmock_main)
target_compile_options(likeness_tests PRIVATE $<$<CONFIG:Release>:-O1>) # Compiles much faster.
set_property(SOURCE testing/fixtures.cc testing/program.cc PROPERTY COMPILE_DEFINITIONS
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
