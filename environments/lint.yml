# Formatters, linters and the type checker, for `make lint` and `make format`.
name: likeness-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-22=22.1
  - clang-format=22.1
  - clang-tools=22.1
  - mypy=2.3
  - ruff=0.16
  - shellcheck
