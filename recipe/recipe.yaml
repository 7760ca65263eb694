# `make package` builds this. The libraries' versions are those of environment.yml.
package:
  name: likeness
  version: 0.1.0

source:
  path: ..

build:
  script:
    - >
      cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
      -DBUILD_TESTING=OFF -DLIKENESS_PYTHON=OFF -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
      -DPython_EXECUTABLE="$BUILD_PREFIX/bin/python"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - gxx_linux-64 16.*
    - cmake 4.4.*
    - ninja
    - pkg-config
    - python 3.14.*
    - face_recognition_models 0.3.0.*
  host:
    - cli11 2.7.*
    - cpp-httplib 0.43.*
    - dlib-cpp 20.0.*
    - eigen 5.0.*
    - expat 2.*
    - ffmpeg 8.*
    - flatbuffers 25.12.*
    - glib 2.90.*
    - indicators 2.3.*
    - libcurl 8.*
    - libhwy 1.4.*
    - libjpeg-turbo 3.*
    - libopencv 4.13.* headless*
    - libpq 18.*
    - libsodium 1.0.*
    - libsqlite 3.*
    - libvips 8.18.*
    - mosquitto 2.0.*
    - nlohmann_json 3.12.*
    - onnxruntime-cpp 1.24.* *_cpu
    - openblas 0.3.* openmp*
    - openssl 3.*
    - sqlitecpp 3.3.*
    - tomlplusplus 3.*
    - zlib 1.3.*
    - zstd 1.*
  run:
    - cpp-httplib 0.43.*
    - dlib-cpp 20.0.*
    - eigen 5.0.*
    - libopenblas * openmp*
    - libopencv * headless*
    - mosquitto 2.0.*
    - onnxruntime-cpp 1.24.* *_cpu
    - sqlitecpp 3.3.*

tests:
  - script:
      - likeness doctor

about:
  summary: Face recognition that says "unknown" at a stated error rate
  license: MIT
  license_file: LICENSE
