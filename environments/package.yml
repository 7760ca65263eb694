# Builds recipe/ for `make package`.
name: likeness-package
channels:
  - conda-forge
  - nodefaults
dependencies:
  - patchelf
  - rattler-build=0.63
