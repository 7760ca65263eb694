# The tools that `make bench` times beside Likeness.
name: likeness-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - dlib=*=cpu*
  - face_recognition=1.3
  - numpy
  - onnxruntime=*=*_cpu
  - opencv=*=headless*
  - python=3.12
  - setuptools<80
