# PyTorch: one row for each CUDA build of each release. docs/planning.md describes the keys.
frameworks:
  - name: pytorch
    source: >-
      pytorch/pytorch RELEASE.md; the build scripts of pytorch/builder and pytorch/test-infra; for the
      PyPI builds, the wheels' own requirements
    package: torch
    requires: ["torch=={version}", numpy]
    wheels: fixed
    rows:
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
