# PyTorch: one row for each CUDA build of each release. docs/tables.md describes the keys.
frameworks:
  # These wheels hold their own CUDA and cuDNN. cuda/ gets the same versions from another source, for the check and for
  # other programs. Before 1.13, NVRTC is asked for the GPU's own architecture, and refuses one that is newer than it.
  - name: pytorch
    source: >-
      the build scripts of pytorch/builder; pytorch.github.io, previous-versions.md; pytorch issues 47658 and 87595
    package: torch
    bare: ["torch=={version}", numpy]
    cudnn: 7.6.5
    sass: [3.7, 5.0, 6.0, 7.0]
    pins: [numpy<2]
    rows:
      # These two hold CUDA 9.0, which no source has. cuda/ gets 9.2, which runs on the same GPUs.
      - {releases: [1.0.0, 1.0.1, 1.1.0], build: cu90, cuda: 9.2, python: ">=3.6,<=3.7", sass: [3.5, 5.0, 6.0, 7.0],
         ptx: [5.0]}
      - {releases: [1.2.0], build: cu100, cuda: 10.0, python: ">=3.6,<=3.7", sass: [3.5, 5.0, 6.0, 7.0], ptx: [5.0]}
      - {releases: [1.3.0, 1.3.1], build: cu101, cuda: 10.1, python: ">=3.6,<=3.7", ptx: [3.7]}
      - {releases: [1.4.0], build: cu92, index: pytorch, cuda: 9.2, python: ">=3.6,<=3.8", ptx: [3.7]}
      - {releases: [1.4.0], build: cu101, cuda: 10.1, python: ">=3.6,<=3.8", ptx: [3.7]}
      - {releases: [1.5.0, 1.5.1], build: cu92, index: pytorch, cuda: 9.2, python: ">=3.6,<=3.8", ptx: [3.7]}
      - {releases: [1.5.0, 1.5.1], build: cu101, index: pytorch, cuda: 10.1, python: ">=3.6,<=3.8", ptx: [3.7]}
      - {releases: [1.5.0, 1.5.1], build: cu102, cuda: 10.2, python: ">=3.6,<=3.8", ptx: [3.7]}
      - {releases: [1.6.0], build: cu92, index: pytorch, cuda: 9.2, python: ">=3.6,<=3.8"}
      - {releases: [1.6.0], build: cu101, index: pytorch, cuda: 10.1, python: ">=3.6,<=3.8"}
      - {releases: [1.6.0], build: cu102, cuda: 10.2, python: ">=3.6,<=3.8"}
      - {releases: [1.7.0], build: cu92, index: pytorch, cuda: 9.2, python: ">=3.6,<=3.8"}
      - {releases: [1.7.0], build: cu101, index: pytorch, cuda: 10.1, python: ">=3.6,<=3.8"}
      - {releases: [1.7.0], build: cu102, cuda: 10.2, python: ">=3.6,<=3.8"}
      - {releases: [1.7.0], build: cu110, index: pytorch, cuda: 11.0, python: ">=3.6,<=3.8", cudnn: 8.0.5,
         sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0], newest_gpu: 8.6}
      - {releases: [1.7.1], build: cu92, index: pytorch, cuda: 9.2, python: ">=3.6,<=3.9"}
      - {releases: [1.7.1], build: cu101, index: pytorch, cuda: 10.1, python: ">=3.6,<=3.9"}
      - {releases: [1.7.1], build: cu102, cuda: 10.2, python: ">=3.6,<=3.9"}
      - {releases: [1.7.1], build: cu110, index: pytorch, cuda: 11.0, python: ">=3.6,<=3.9", cudnn: 8.0.5,
         sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0], newest_gpu: 8.6}
      - {releases: [1.8.1], build: cu101, index: pytorch, cuda: 10.1, python: ">=3.6,<=3.9"}
      - {releases: [1.8.0, 1.8.1], build: cu102, cuda: 10.2, python: ">=3.6,<=3.9"}
      - {releases: [1.8.0, 1.8.1], build: cu111, index: pytorch, cuda: 11.1, python: ">=3.6,<=3.9", cudnn: 8.0.5,
         sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6], newest_gpu: 8.6}
      - {releases: [1.9.0, 1.9.1], build: cu102, cuda: 10.2, python: ">=3.6,<=3.9"}
      - {releases: [1.9.0, 1.9.1], build: cu111, index: pytorch, cuda: 11.1, python: ">=3.6,<=3.9", cudnn: 8.0.5,
         sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6], newest_gpu: 8.6}
      - {releases: [1.10.0, 1.10.1, 1.10.2], build: cu102, cuda: 10.2, python: ">=3.6,<=3.9"}
      - {releases: [1.10.0, 1.10.1, 1.10.2], build: cu111, index: pytorch, cuda: 11.1, python: ">=3.6,<=3.9", cudnn: 8.0.5,
         sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6], newest_gpu: 8.6}
      - {releases: [1.10.0, 1.10.1, 1.10.2], build: cu113, index: pytorch, cuda: 11.3, python: ">=3.6,<=3.9", cudnn: 8.2.1,
         sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6], newest_gpu: 8.6}
      - {releases: [1.11.0], build: cu102, cuda: 10.2, python: ">=3.7,<=3.10"}
      - {releases: [1.11.0], build: cu113, index: pytorch, cuda: 11.3, python: ">=3.7,<=3.10", cudnn: 8.2.1,
         sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6], newest_gpu: 8.6}
      - {releases: [1.12.0, 1.12.1], build: cu102, cuda: 10.2, python: ">=3.7,<=3.10"}
      - {releases: [1.12.0, 1.12.1], build: cu113, index: pytorch, cuda: 11.3, python: ">=3.7,<=3.10", cudnn: 8.2.1,
         sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6], newest_gpu: 8.6}
      - {releases: [1.12.0, 1.12.1], build: cu116, index: pytorch, cuda: 11.6, python: ">=3.7,<=3.10", cudnn: 8.3.2,
         sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6], newest_gpu: 8.6}
      - {releases: [1.13.0, 1.13.1], build: cu116, index: pytorch, cuda: 11.6, python: ">=3.7,<=3.10", cudnn: 8.3.2,
         sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6]}

  - name: pytorch
    source: >-
      pytorch/pytorch RELEASE.md; the build scripts of pytorch/builder and pytorch/test-infra; for the
      PyPI builds, the wheels' own requirements
    package: torch
    requires: ["torch=={version}", numpy]
    wheels: fixed
    rows:
      - {releases: [1.13.0, 1.13.1], build: cu117, cuda: 11.7, cudnn: 8.5.0,
         python: ">=3.7,<=3.11", sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6], pins: [numpy<2]}
      # The cu118 builds of 2.0 and 2.1 keep CUDA inside their own wheel, so cuda/ needs NVIDIA's wheels beside it.
      - {releases: [2.0.0, 2.0.1], build: cu117, cuda: 11.7, cudnn: 8.5.0,
         python: ">=3.8,<=3.11", sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6], pins: [numpy<2]}
      - {releases: [2.0.0, 2.0.1], build: cu118, index: pytorch, cuda: 11.8, cudnn: 8.7.0,
         python: ">=3.8,<=3.11", sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], pins: [numpy<2],
         requires: ["torch=={version}", numpy, "cuda-toolkit[cudart,cublas,nvrtc]==11.8.*", nvidia-cudnn-cu11==8.7.*]}
      - {releases: [2.1.0, 2.1.1, 2.1.2], build: cu118, index: pytorch, cuda: 11.8, cudnn: 8.7.0,
         python: ">=3.8,<=3.11", sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], pins: [numpy<2],
         requires: ["torch=={version}", numpy, "cuda-toolkit[cudart,cublas,nvrtc]==11.8.*", nvidia-cudnn-cu11==8.7.*]}
      - {releases: [2.1.0, 2.1.1, 2.1.2], build: cu121, cuda: 12.1, cudnn: 8.9.2,
         python: ">=3.8,<=3.11", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], pins: [numpy<2]}
      - {releases: [2.2.0, 2.2.1, 2.2.2], build: cu118, index: pytorch, cuda: 11.8, cudnn: 8.7.0,
         python: ">=3.8,<=3.12", sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], pins: [numpy<2]}
      - {releases: [2.2.0, 2.2.1, 2.2.2], build: cu121, cuda: 12.1, cudnn: 8.9.2,
         python: ">=3.8,<=3.12", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0], pins: [numpy<2]}
      - {releases: [2.3.0, 2.3.1], build: cu118, index: pytorch, cuda: 11.8, cudnn: 8.7.0,
         python: ">=3.8,<=3.12", sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.3.0, 2.3.1], build: cu121, cuda: 12.1, cudnn: 8.9.2,
         python: ">=3.8,<=3.12", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.4.0, 2.4.1], build: cu118, index: pytorch, cuda: 11.8, cudnn: 9.1.0,
         python: ">=3.8,<=3.12", sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.4.0, 2.4.1], build: cu121, cuda: 12.1, cudnn: 9.1.0,
         python: ">=3.8,<=3.12", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.4.0, 2.4.1], build: cu124, index: pytorch, cuda: 12.4, cudnn: 9.1.0,
         python: ">=3.8,<=3.12", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.5.0, 2.5.1], build: cu118, index: pytorch, cuda: 11.8, cudnn: 9.1.0,
         python: ">=3.9,<=3.13", sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.5.0, 2.5.1], build: cu121, index: pytorch, cuda: 12.1, cudnn: 9.1.0,
         python: ">=3.9,<=3.13", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.5.0, 2.5.1], build: cu124, cuda: 12.4, cudnn: 9.1.0,
         python: ">=3.9,<=3.13", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.6.0], build: cu118, index: pytorch, cuda: 11.8, cudnn: 9.1.0,
         python: ">=3.9,<=3.13", sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.6.0], build: cu124, cuda: 12.4, cudnn: 9.1.0,
         python: ">=3.9,<=3.13", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.6.0], build: cu126, index: pytorch, cuda: 12.6, cudnn: 9.5.1,
         python: ">=3.9,<=3.13", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.7.0, 2.7.1], build: cu118, index: pytorch, cuda: 11.8, cudnn: 9.1.0,
         python: ">=3.9,<=3.13", sass: [3.7, 5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.7.0, 2.7.1], build: cu126, cuda: 12.6, cudnn: 9.5.1,
         python: ">=3.9,<=3.13", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.7.0, 2.7.1], build: cu128, index: pytorch, cuda: 12.8, cudnn: 9.7.1,
         python: ">=3.9,<=3.13", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.8.0], build: cu126, index: pytorch, cuda: 12.6, cudnn: 9.10.2,
         python: ">=3.9,<=3.13", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.8.0], build: cu128, cuda: 12.8, cudnn: 9.10.2,
         python: ">=3.9,<=3.13", sass: [7.0, 7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.8.0], build: cu129, index: pytorch, cuda: 12.9, cudnn: 9.10.2,
         python: ">=3.9,<=3.13", sass: [7.0, 7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.9.0, 2.9.1], build: cu126, index: pytorch, cuda: 12.6, cudnn: 9.10.2,
         python: ">=3.10,<=3.14", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.9.0, 2.9.1], build: cu128, cuda: 12.8, cudnn: 9.10.2,
         python: ">=3.10,<=3.14", sass: [7.0, 7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.9.0, 2.9.1], build: cu130, index: pytorch, cuda: 13.0, cudnn: 9.13.0,
         python: ">=3.10,<=3.14", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.10.0], build: cu126, index: pytorch, cuda: 12.6, cudnn: 9.10.2,
         python: ">=3.10,<=3.14", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.10.0], build: cu128, cuda: 12.8, cudnn: 9.10.2,
         python: ">=3.10,<=3.14", sass: [7.0, 7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.10.0], build: cu130, index: pytorch, cuda: 13.0, cudnn: 9.15.1,
         python: ">=3.10,<=3.14", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.11.0], build: cu126, index: pytorch, cuda: 12.6, cudnn: 9.10.2,
         python: ">=3.10,<=3.14", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.11.0], build: cu128, index: pytorch, cuda: 12.8, cudnn: 9.17.1,
         python: ">=3.10,<=3.14", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.11.0], build: cu130, cuda: 13.0, cudnn: 9.19.0,
         python: ">=3.10,<=3.14", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.12.0, 2.12.1], build: cu126, index: pytorch, cuda: 12.6, cudnn: 9.10.2,
         python: ">=3.10,<=3.14", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.12.0, 2.12.1], build: cu130, cuda: 13.0, cudnn: 9.20.0,
         python: ">=3.10,<=3.14", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.12.0, 2.12.1], build: cu132, index: pytorch, cuda: 13.2, cudnn: 9.20.0,
         python: ">=3.10,<=3.14", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.13.0], build: cu126, index: pytorch, cuda: 12.6, cudnn: 9.10.2,
         python: ">=3.10,<=3.14", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.13.0], build: cu130, cuda: 13.0, cudnn: 9.20.0,
         python: ">=3.10,<=3.14", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.13.0], build: cu132, index: pytorch, cuda: 13.2, cudnn: 9.20.0,
         python: ">=3.10,<=3.14", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.14.0, 2.14.1], build: cu126, index: pytorch, cuda: 12.6, cudnn: 9.10.2,
         python: ">=3.10,<=3.15", sass: [5.0, 6.0, 7.0, 7.5, 8.0, 8.6, 9.0]}
      - {releases: [2.14.0, 2.14.1], build: cu130, cuda: 13.0, cudnn: 9.24.0,
         python: ">=3.10,<=3.15", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.14.0, 2.14.1], build: cu132, index: pytorch, cuda: 13.2, cudnn: 9.24.0,
         python: ">=3.10,<=3.15", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.15.0], build: cu132, cuda: 13.2, cudnn: 9.26.0,
         python: ">=3.11,<=3.15", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.15.0], build: cu134, index: pytorch, cuda: 13.4, cudnn: 9.26.0,
         python: ">=3.11,<=3.15", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
      - {releases: [2.16.0], build: cu132, cuda: 13.2, cudnn: 9.28.1,
         python: ">=3.11,<=3.15", sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]}
