# TensorFlow. docs/tables.md describes the keys.
# From 2.8 on, the kernels that TensorFlow generates with its own compiler are only PTX for its newest architecture.
# `partly_native` and `ptx_driver` were read from the wheels.
frameworks:
  # CUDA 10 names its libraries by minor version, so only the tested one loads.
  - name: tensorflow
    source: tensorflow/docs install/source.md; tensorflow issue 56266 (protobuf)
    package: tensorflow
    bare: ["tensorflow=={version}"]
    sass: [3.5, 3.7, 5.2, 6.0, 6.1, 7.0]
    ptx: [3.5, 3.7, 5.2, 6.0, 6.1, 7.0]
    pins: [protobuf<3.20, numpy<1.20, h5py<3, termcolor<2]  # no termcolor wheel takes Python 3.6
    source_only: [termcolor]
    cudnn_range: ">=7.6,<8"
    rows:
      - {releases: [1.5.0, 1.5.1, 1.6.0, 1.7.0, 1.7.1, 1.8.0, 1.9.0, 1.10.0, 1.10.1, 1.11.0, 1.12.0],
         python: 3.6, cuda: 9.0, cudnn: 7, cudnn_range: 7, package: tensorflow-gpu, bare: ["tensorflow-gpu=={version}"],
         cpu_requirement: "tensorflow=={version}",
         pins: [protobuf<3.20, numpy<1.17, h5py<3, gast<0.3, termcolor<2], source_only: [gast, termcolor, html5lib]}
      - {releases: [1.12.2, 1.12.3], sass: [3.7], ptx: [3.7],
         python: 3.6, cuda: 9.0, cudnn: 7, cudnn_range: 7, package: tensorflow-gpu, bare: ["tensorflow-gpu=={version}"],
         cpu_requirement: "tensorflow=={version}",
         pins: [protobuf<3.20, numpy<1.17, h5py<3, gast<0.3, termcolor<2], source_only: [gast, termcolor, html5lib]}
      - {releases: [1.13.1, 1.13.2], python: ">=3.6,<=3.7", cuda: 10.0, cudnn: 7.4, cudnn_range: ">=7.4,<8",
         package: tensorflow-gpu, bare: ["tensorflow-gpu=={version}"],
         cpu_requirement: "tensorflow=={version}",
         pins: [protobuf<3.20, numpy<1.17, h5py<3, gast<0.3, termcolor<2], source_only: [gast, termcolor]}
      - {releases: [1.14.0], python: ">=3.6,<=3.7", cuda: 10.0, cudnn: 7.4, cudnn_range: ">=7.4,<8",
         package: tensorflow-gpu, bare: ["tensorflow-gpu=={version}"],
         cpu_requirement: "tensorflow=={version}",
         pins: [protobuf<3.20, numpy<1.17, h5py<3, gast<0.3, termcolor<2], source_only: [gast, termcolor]}
      - {releases: [1.15.0, 1.15.2, 1.15.3, 1.15.4, 1.15.5], python: ">=3.6,<=3.7", cuda: 10.0, cudnn: 7.6,
         package: tensorflow-gpu, bare: ["tensorflow-gpu=={version}"],
         cpu_requirement: "tensorflow=={version}", source_only: [gast, termcolor]}
      - {releases: [2.0.0, 2.0.1, 2.0.2, 2.0.3, 2.0.4], python: ">=3.6,<=3.7", cuda: 10.0, cudnn: 7.6,
         package: tensorflow-gpu, bare: ["tensorflow-gpu=={version}"],
         cpu_requirement: "tensorflow=={version}", source_only: [gast, termcolor]}
      - {releases: [2.1.0, 2.1.1, 2.1.2, 2.1.3, 2.1.4], python: ">=3.6,<=3.7", cuda: 10.1, cudnn: 7.6,
         source_only: [gast, termcolor]}
      - {releases: [2.2.0, 2.2.1, 2.2.2, 2.2.3], python: ">=3.6,<=3.8", cuda: 10.1, cudnn: 7.6}
      - {releases: [2.3.0, 2.3.1, 2.3.2, 2.3.3, 2.3.4], python: ">=3.6,<=3.8", cuda: 10.1, cudnn: 7.6, ptx: [7.0]}

  - name: tensorflow
    source: tensorflow/docs install/source.md and gpu.md; Spack's py-tensorflow; tensorflow issue 45263
    package: tensorflow
    bare: ["tensorflow=={version}"]
    xla: true
    sass: [3.5, 5.0, 6.0, 7.0, 7.5, 8.0]
    ptx: [8.0]
    cuda: 11.2
    cuda_range: ">=11.2,<12"
    cudnn: 8.1
    cudnn_range: ">=8.1,<9"
    pins: [protobuf<3.20, numpy<2]
    rows:
      # 2.4 opens libcusolver.so.10, which only CUDA 11.0 has.
      - {releases: [2.4.0, 2.4.1, 2.4.2, 2.4.3, 2.4.4], python: ">=3.6,<=3.8", cuda: 11.0, cuda_range: 11.0,
         cudnn: 8.0, cudnn_range: 8, pins: [protobuf<3.20, numpy<1.20], source_only: [termcolor, wrapt]}
      - {releases: [2.5.0, 2.5.1, 2.5.2], python: ">=3.6,<=3.9", pins: [protobuf<3.20, numpy<1.20],
         source_only: [termcolor, wrapt]}
      - {releases: [2.5.3], python: ">=3.7,<=3.9", pins: [protobuf<3.20, numpy<1.20],
         source_only: [termcolor, wrapt]}
      - {releases: [2.6.0, 2.6.1, 2.6.2], python: ">=3.6,<=3.9",
         pins: [protobuf<3.20, numpy<1.20, keras==2.6.*], source_only: [clang, termcolor, wrapt]}
      - {releases: [2.6.3, 2.6.4, 2.6.5], python: ">=3.7,<=3.9",
         pins: [protobuf<3.20, numpy<1.20, keras==2.6.*], source_only: [clang, termcolor, wrapt]}
      - {releases: [2.7.0, 2.7.1, 2.7.2, 2.7.3, 2.7.4], python: ">=3.7,<=3.9", pins: [protobuf<3.20, numpy<1.24]}
  - name: tensorflow
    source: tensorflow/docs install/source.md and gpu.md; Spack's py-tensorflow
    package: tensorflow
    bare: ["tensorflow=={version}"]
    xla: true
    sass: [3.5, 5.0, 6.0, 7.0, 7.5]
    partly_native: [8.0]
    ptx: [8.0]
    cuda: 11.2
    cuda_range: ">=11.2,<12"
    cudnn: 8.1
    cudnn_range: ">=8.1,<9"
    pins: [protobuf<3.20, numpy<2]
    rows:
      - {releases: [2.8.0, 2.8.1, 2.8.2, 2.8.3, 2.8.4], python: ">=3.7,<=3.10"}
      - {releases: [2.9.0, 2.9.1, 2.9.2, 2.9.3], python: ">=3.7,<=3.10"}
      - {releases: [2.10.0, 2.10.1], python: ">=3.7,<=3.10"}
      - {releases: [2.11.0, 2.11.1], python: ">=3.7,<=3.10"}
      - {releases: [2.12.0, 2.12.1], python: ">=3.8,<=3.11", cuda: 11.8, cudnn: 8.6, cudnn_range: ">=8.6,<9",
         pins: [numpy<1.24]}
      - {releases: [2.13.0, 2.13.1], python: ">=3.8,<=3.11", cuda: 11.8, cudnn: 8.6, cudnn_range: ">=8.6,<9",
         pins: [numpy<=1.24.3]}
      # The [and-cuda] extra of 2.14 and 2.15.0 needs TensorRT wheels that do not resolve from PyPI.
      - {releases: [2.14.0, 2.14.1], python: ">=3.9,<=3.11", cuda: 11.8, cudnn: 8.7, cudnn_range: ">=8.7,<9",
         pins: [numpy<2]}
      - {releases: [2.15.0], python: ">=3.9,<=3.11", cuda: 12.2, cuda_range: ">=12.2,<13", cudnn: 8.9,
         cudnn_range: 8.9, sass: [5.0, 6.0, 7.0, 7.5], pins: [numpy<2]}

  - name: tensorflow
    source: tensorflow/docs install/source.md and pip.md; tensorflow's .bazelrc; the wheels' own requirements
    package: tensorflow
    requires: ["tensorflow[and-cuda]=={version}"]
    bare: ["tensorflow=={version}"]
    wheels: fixed
    xla: true
    sass: [6.0, 7.0, 8.0, 8.9]
    partly_native: [9.0]
    ptx: [9.0]
    ptx_driver: [555.42.02, 555.85]  # for PTX 8.5
    problems:
      - {gpus: ">=12.0", effect: refuse-without-jit, cause: gpu-unsupported, source: tensorflow issues 99592 and 101746,
         says: "its own compiler does not know this GPU, so common operations fail with CUDA_ERROR_INVALID_PTX",
         fix: "if they do, use another framework on this GPU"}
      - gpus: ">=10.0,<12.0"
        effect: warn
        cause: gpu-unsupported
        source: tensorflow issue 111958
        says: &says it writes PTX 8.5 or older, which does not know this GPU, so the kernels that it compiles at run time may fail
        fix: &fix "`envforge check --deep` on that machine shows whether they do"
    cuda: 12.5
    cuda_range: ">=12.5,<13"
    cudnn: 9.3.0
    cudnn_range: ">=9.3,<10"
    rows:
      - {releases: [2.15.1], python: ">=3.9,<=3.11", cuda: 12.2, cuda_range: ">=12.2,<13", cudnn: 8.9.4,
         cudnn_range: 8.9, sass: [5.0, 6.0, 7.0, 7.5], partly_native: [8.0], ptx: [8.0], ptx_driver: [], pins: [numpy<2]}
      - {releases: [2.16.1, 2.16.2], python: ">=3.9,<=3.12", cuda: 12.3, cuda_range: ">=12.3,<13", cudnn: 8.9.7,
         cudnn_range: 8.9, sass: [5.0, 6.0, 7.0, 8.0], ptx_driver: [], pins: [numpy<2]}
      - {releases: [2.17.0, 2.17.1], python: ">=3.9,<=3.12", cuda: 12.3, cuda_range: ">=12.3,<13", cudnn: 8.9.7,
         cudnn_range: 8.9, ptx_driver: &for-ptx-8-3 [545.23.06, 545.84], pins: [numpy<2]}
      - {releases: [2.18.0, 2.18.1], python: ">=3.9,<=3.12", ptx_driver: *for-ptx-8-3, pins: [numpy<2.1]}
      - {releases: [2.19.0, 2.19.1], python: ">=3.9,<=3.12", pins: [numpy<2.2]}
      - {releases: [2.20.0], python: ">=3.9,<=3.13", wheels: open}
      - {releases: [2.21.0], python: ">=3.10,<=3.13", wheels: open, problems: &on-blackwell [{gpus: ">=10.0",
         effect: warn, cause: gpu-unsupported, source: tensorflow issue 111958, says: *says, fix: *fix}]}
      - {releases: [2.22.0, 2.22.1], python: ">=3.10,<=3.14", wheels: open, cuda: , cudnn: , cudnn_range: ">=9.10.2,<10",
         problems: *on-blackwell}
