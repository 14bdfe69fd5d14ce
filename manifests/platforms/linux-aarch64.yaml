# What exists for Arm servers. docs/tables.md describes the keys.
# CUDA and cuDNN have the same GPU code there as on x86-64, so their rows are shared.
platform: linux-aarch64

sources:
  wheels: {cuda: ">=12.3", cudnn: ">=9.1.1"}
  nvidia: {cuda: ">=11.4", cudnn: ">=8.5"}  # the archives for linux-sbsa
  conda-forge: {cuda: ">=12", cudnn: ">=8.9.7"}

own_builds:
  tensorflow:
    lacks: its wheels for Arm have no GPU code
    instead: >-
      use `framework: jax` or `framework: pytorch`, on which Keras 3 runs too; or `cuda: none`, to run TensorFlow on
      the CPU; or NVIDIA's TensorFlow container
    cpu: [{releases: ">=2.10", requirement: "tensorflow=={version}"}]
  pytorch:
    lacks: before 2.11, PyPI's wheels for Arm run on the CPU only, and PyTorch's own index has CUDA builds only of some releases
    cpu:
      - {releases: ">=1.10,<2.11", requirement: "torch=={version}"}
      - {releases: ">=2.11", requirement: "torch=={version}+cpu"}
  jax:
    lacks: its CUDA plugin or the cuDNN that it needs has no wheel for Arm
    cpu: [{requirement: "jax[cpu]=={version}"}]

# Read from the wheels on PyPI. The other GPU packages are as on x86-64.
packages:
  bitsandbytes: {from: 0.46}
  onnxruntime-gpu: {from: 1.29}
  tensorrt: {from: 10.5}
  torchcodec: {from: 0.11}
  triton: {from: 3.5}
  vllm: {from: 0.10.2}
  faiss: {lacks: "has no GPU wheel for Arm; faiss-cpu and cuvs have one"}
  xformers: {lacks: "has no wheel with GPU code for Arm; PyTorch's scaled_dot_product_attention does much of its job"}

frameworks:
  - name: pytorch
    source: the wheels on PyPI, and their requirements
    package: torch
    requires: ["torch=={version}", numpy]
    wheels: fixed
    sass: [8.0, 9.0, 10.0, 11.0, 12.0]
    rows:
      - {releases: [2.11.0], build: cu130, cuda: 13.0, cudnn: 9.19.0, python: ">=3.10,<=3.14"}
      - {releases: [2.12.0, 2.12.1, 2.13.0], build: cu130, cuda: 13.0, cudnn: 9.20.0, python: ">=3.10,<=3.14"}
      - {releases: [2.14.0, 2.14.1], build: cu130, cuda: 13.0, cudnn: 9.24.0, python: ">=3.10,<=3.15"}
      - {releases: [2.15.0], build: cu132, cuda: 13.2, cudnn: 9.26.0, python: ">=3.11,<=3.15"}
      - {releases: [2.16.0], build: cu132, cuda: 13.2, cudnn: 9.28.1, python: ">=3.11,<=3.15"}

  - name: pytorch
    source: pytorch/pytorch, .ci/aarch64_linux, and its issues 148169, 160162 and 162664; the wheels have not been read
    package: torch
    index: pytorch
    requires: ["torch=={version}", numpy]
    wheels: fixed
    python: ">=3.10,<=3.14"
    rows:
      # Up to 2.8 they keep CUDA inside their own wheel, so cuda/ needs NVIDIA's wheels beside it.
      - {releases: [2.6.0], build: cu126, cuda: 12.6, cudnn: 9.5.1, python: ">=3.9,<=3.13", sass: [9.0],
         requires: ["torch=={version}", numpy, "cuda-toolkit[cudart,cublas,nvrtc]==12.6.*", nvidia-cudnn-cu12==9.5.1.*]}
      - {releases: [2.7.0, 2.7.1], build: cu128, cuda: 12.8, cudnn: 9.7.1, python: ">=3.9,<=3.13", sass: [9.0, 10.0, 12.0],
         newest_gpu: 12.0,
         requires: ["torch=={version}", numpy, "cuda-toolkit[cudart,cublas,nvrtc]==12.8.*", nvidia-cudnn-cu12==9.7.1.*]}
      - {releases: [2.8.0], build: cu129, cuda: 12.9, cudnn: 9.10.2, python: ">=3.9,<=3.13", sass: [8.0, 9.0, 10.0, 12.0],
         requires: ["torch=={version}", numpy, "cuda-toolkit[cudart,cublas,nvrtc]==12.9.*", nvidia-cudnn-cu12==9.10.2.*]}
      - {releases: [2.9.0, 2.9.1, 2.10.0, 2.11.0], build: cu126, cuda: 12.6, cudnn: 9.10.2, sass: [8.0, 9.0]}
      - {releases: [2.9.0, 2.9.1, 2.10.0], build: cu128, cuda: 12.8, cudnn: 9.10.2, sass: [8.0, 9.0, 10.0, 12.0], newest_gpu: 12.0}
      - {releases: [2.11.0], build: cu128, cuda: 12.8, cudnn: 9.17.1, sass: [8.0, 9.0, 10.0, 12.0], newest_gpu: 12.0}
      - {releases: [2.9.0, 2.9.1], build: cu130, cuda: 13.0, cudnn: 9.13.0, sass: [8.0, 9.0, 10.0, 11.0, 12.0]}
      - {releases: [2.10.0], build: cu130, cuda: 13.0, cudnn: 9.15.1, sass: [8.0, 9.0, 10.0, 11.0, 12.0]}

  - name: jax
    source: the wheels on PyPI
    package: jax
    build: cuda12
    requires: ["jax[cuda12]=={version}"]
    bare: ["jax[cuda12-local]=={version}"]
    wheels: open
    xla: true
    sass: [5.2, 6.0, 7.0, 8.0, 9.0, 10.0, 12.0]
    ptx: [12.0]
    cuda_range: ">=12.6,<13"
    cudnn_range: ">=9.8,<10,!=9.10.0"
    problems:
      - {several_gpus: true, cuda: ">=12.9", cudnn: "<9.10.1", effect: refuse, cause: version-conflict,
         source: jax_plugins/cuda/__init__.py; the release notes of cuDNN 9.10,
         says: "it refuses cuDNN before 9.10.1 beside cuBLAS 12.9, because that pair multiplies matrices wrongly"}
    rows:
      - {releases: [0.4.30, 0.4.31, 0.4.33], python: ">=3.10,<=3.12", cuda_range: ">=12.3,<12.9",
         cudnn_range: ">=9.1,<10", sass: [5.2, 6.0, 7.0, 8.0, 9.0], ptx: [9.0]}
      - {releases: [0.4.34, 0.4.35], python: ">=3.10,<=3.13", cuda_range: ">=12.3,<12.9",
         cudnn_range: ">=9.1,<10", sass: [5.2, 6.0, 7.0, 8.0, 9.0], ptx: [9.0]}
      - {releases: [0.4.36, 0.5.0, 0.5.1, 0.5.3], python: ">=3.10,<=3.13", cuda_range: ">=12.6,<12.9",
         cudnn_range: ">=9.1,<10", sass: [5.2, 6.0, 7.0, 8.0, 9.0], ptx: [9.0]}
      - {releases: [0.6.0, 0.6.1], python: ">=3.10,<=3.13", cuda_range: ">=12.6,<12.9"}
      - {releases: [0.6.2], python: ">=3.10,<=3.13"}
      - {releases: [0.7.0], python: ">=3.11,<=3.13"}
      - {releases: [0.7.1, 0.7.2, 0.8.0, 0.8.1, 0.8.2, 0.8.3, 0.9.0, 0.9.0.1, 0.9.1, 0.9.2, 0.10.0, 0.10.1, 0.10.2],
         python: ">=3.11,<=3.14"}
      - {releases: [0.11.0, 0.11.1, 0.11.2, 0.12.0, 0.12.0.1, 0.12.1], python: ">=3.12,<=3.14"}

  - name: jax
    source: the wheels on PyPI
    package: jax
    build: cuda13
    requires: ["jax[cuda13]=={version}"]
    bare: ["jax[cuda13-local]=={version}"]
    wheels: open
    xla: true
    sass: [7.5, 8.0, 9.0, 10.0, 12.0]
    ptx: [12.0]
    cuda_range: 13
    cudnn_range: ">=9.12,<10"
    rows:
      - {releases: [0.7.2, 0.8.0, 0.8.1, 0.8.2, 0.8.3, 0.9.0, 0.9.0.1, 0.9.1, 0.9.2, 0.10.0, 0.10.1, 0.10.2],
         python: ">=3.11,<=3.14"}
      - {releases: [0.11.0, 0.11.1, 0.11.2, 0.12.0, 0.12.0.1, 0.12.1], python: ">=3.12,<=3.14"}
