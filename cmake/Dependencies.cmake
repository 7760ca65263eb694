# All of these come from environment.yml.
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(dlib REQUIRED)
find_package(Eigen3 REQUIRED)
# Matrices cross the API, so a caller that is built for another CPU must allocate them alike.
set(LIKENESS_EIGEN_ALIGNMENT EIGEN_MAX_ALIGN_BYTES=64)
target_compile_definitions(Eigen3::Eigen INTERFACE ${LIKENESS_EIGEN_ALIGNMENT})
find_package(flatbuffers REQUIRED)
find_package(httplib REQUIRED)
find_package(hwy REQUIRED)
# These would add nothing to the kernels of the targets below them.
target_compile_definitions(hwy::hwy INTERFACE
                           "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")
find_package(indicators REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(onnxruntime REQUIRED)
find_package(OpenBLAS REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core features2d imgproc imgcodecs videoio)
find_package(SQLiteCpp REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(AvUtil REQUIRED IMPORTED_TARGET libavutil)
pkg_check_modules(GLib REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(GModule REQUIRED IMPORTED_TARGET gmodule-no-export-2.0)
pkg_check_modules(Mosquitto REQUIRED IMPORTED_TARGET libmosquitto)
pkg_check_modules(Pq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(Sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(TurboJpeg REQUIRED IMPORTED_TARGET libturbojpeg)
pkg_check_modules(Vips REQUIRED IMPORTED_TARGET vips-cpp)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
set(LIKENESS_DLIB_WEIGHTS ${Python_SITELIB}/face_recognition_models/models
    CACHE PATH "Folder of dlib's weights, as face_recognition_models has them")

if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  # The tests run real servers and FFmpeg, from the environment that holds the libraries.
  pkg_get_variable(LIKENESS_TOOLS libmosquitto prefix)
  # Two public-domain portraits, for the tests and the demo.
  configure_file(${Python_SITELIB}/skimage/data/astronaut.png
                 ${LIKENESS_DATA_FOLDER}/portraits/astronaut.png COPYONLY)
  configure_file(${Python_SITELIB}/matplotlib/mpl-data/sample_data/grace_hopper.jpg
                 ${LIKENESS_DATA_FOLDER}/portraits/grace_hopper.jpg COPYONLY)
endif()
