# Runs the server's tests and the page's checks; package.json names their libraries.
name: likeness-web
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=26
