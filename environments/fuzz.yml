# libFuzzer and its compiler, for `make fuzz`.
name: likeness-fuzz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-22=22.1
  - compiler-rt=22.1
