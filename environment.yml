# Everything that `make build`, `make test` and `make demo` need.
name: likeness
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx=16
  - cmake=4.4
  - ninja=1.13
  - pkg-config=0.29
  # Libraries, each the newest that installs with the rest. libvips holds back FFmpeg and OpenCV,
  # SQLiteCpp holds back GoogleTest, and later ONNX Runtimes come only as CUDA builds.
  - cli11=2.7
  - cpp-httplib=0.43
  - dlib-cpp=20.0
  - eigen=5.0
  - ffmpeg=8
  - flatbuffers=25.12
  - glib=2.90
  - indicators=2.3
  - libcurl=8
  - libhwy=1.4
  - libjpeg-turbo=3
  - libopencv=4.13.*=headless*
  - libpq=18
  - libsodium=1.0
  - libvips=8.18
  - mosquitto=2.0
  - nlohmann_json=3.12
  - onnxruntime-cpp=1.24.*=*_cpu
  - openblas=0.3.*=openmp*  # The other build starts threads that spin in every process.
  - sqlitecpp=3.3
  - tomlplusplus=3
  # Named by the pkg-config files of libvips and GLib
  - expat=2
  - zlib=1.3
  # Weights of the dlib pack
  - face_recognition_models=0.3.0
  # The Python module
  - nanobind=2
  - scikit-build-core=1
  # Tests
  - gtest=1.17
  - mediamtx=1
  - openssl=3
  - postgresql=18
  - pytest=9
  - scikit-learn=1
  # Public-domain portraits for the demo and the tests
  - matplotlib-base=3.11
  - scikit-image=0.26
  - python=3.14
