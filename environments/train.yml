# LibTorch, for `likeness train` alone. It is apart from environment.yml so that nobody else
# downloads it, and so that its MKL does not replace the lighter BLAS of every other command.
name: likeness-train
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.14.*=cpu*
