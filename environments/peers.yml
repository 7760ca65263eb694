# The tools that `make bench` times beside Likeness.
name: likeness-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - dlib=*=cpu*
  - face_recognition=1.3
  - faiss-cpu
  - numpy
  - onnxruntime=*=*_cpu
  - opencv=*=headless*
  - python=3.13  # The newest that all of these are built for.
  - scikit-learn  # For metric-learn.
  - setuptools<80
