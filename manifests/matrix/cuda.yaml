# CUDA toolkits. docs/tables.md describes the keys.
# Drivers are [Linux, Windows]; a bare number is a branch, where NVIDIA publishes no more. There is no 12.7.
# `gcc` is one that the release's crt/host_config.h accepts. Before 11.4 no source has nvcc, so there is none.
cuda:
  - source: NVIDIA's CUDA Toolkit release notes
    sass: [3.0, 3.5, 5.0, 6.0, 7.0]
    ptx: [7.0]
    rows:
      - version: 9.0
        from: []
        releases:
          9.0.176: [384.81, 385.54]
      - version: 9.2
        from: [conda-forge]
        releases:
          9.2.148: [396.37, 398.26]
  - source: NVIDIA's CUDA Toolkit release notes; code read from cuBLAS of CUDA 10.0 and 10.1
    sass: [3.0, 3.5, 5.0, 6.0, 6.1, 7.0, 7.5]
    ptx: [7.0]
    rows:
      - version: 10.0
        from: [conda-forge]
        releases:
          10.0.130: [410.48, 411.31]
      - version: 10.1
        from: [conda-forge]
        releases:
          10.1.105: [418.39, 418.96]
          10.1.243: [418.39, 418.96]
      - version: 10.2
        from: [conda-forge]
        releases:
          10.2.89: [440.33, 441.22]
  - source: NVIDIA's CUDA Toolkit release notes; code read from cuBLAS of CUDA 11.2
    sass: [3.5, 5.0, 6.0, 6.1, 7.0, 7.5, 8.0]
    ptx: [8.0]
    floor: [450.80.02, 452.39]
    rows:
      - version: 11.0
        from: [conda-forge]
        releases:
          11.0.2: [450.51.05, 451.48]
          11.0.3: [450.51.06, 451.82]
      - version: 11.1
        from: [conda-forge]
        releases:
          11.1.0: [455.23, 456.38]
          11.1.1: [455.32, 456.81]
      - version: 11.2
        from: [conda-forge]
        releases:
          11.2.0: [460.27.03, 460.82]
          11.2.1: [460.32.03, 461.09]
          11.2.2: [460.32.03, 461.33]
      - version: 11.3
        from: [conda-forge]
        releases:
          11.3.0: [465.19.01, 465.89]
          11.3.1: [465.19.01, 465.89]
      - version: 11.4
        gcc: 10
        from: [nvidia]
        releases:
          11.4.0: [470.42.01, 471.11]
          11.4.1: [470.57.02, 471.41]
          11.4.2: [470.57.02, 471.41]
          11.4.3: [470.82.01, 472.50]
          11.4.4: [470.82.01, 472.50]
      - version: 11.5
        gcc: 10
        from: [conda-forge, nvidia]
        releases:
          11.5.0: [495.29.05, 496.04]
          11.5.1: [495.29.05, 496.13]
          11.5.2: [495.29.05, 496.13]
      - version: 11.6
        gcc: 10
        problems: &fft-on-ada
          - {gpus: 8.9, effect: warn, cause: gpu-unsupported, source: pytorch issues 88038 and 89556,
             says: its Fourier transforms fail with CUFFT_INTERNAL_ERROR, fix: "if you need them, use CUDA 11.8 or later"}
        from: [conda-forge, nvidia]
        releases:
          11.6.0: [510.39.01, 511.23]
          11.6.1: [510.47.03, 511.65]
          11.6.2: [510.47.03, 511.65]
      - version: 11.7
        gcc: 10
        problems: *fft-on-ada
        from: [conda-forge, nvidia]
        releases:
          11.7.0: [515.43.04, 516.01]
          11.7.1: [515.48.07, 516.31]
  - source: NVIDIA's CUDA Toolkit release notes; code read from cuBLAS of CUDA 11.8
    sass: [3.5, 5.0, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 9.0]
    ptx: [9.0]
    floor: [450.80.02, 452.39]
    rows:
      - version: 11.8
        gcc: 11
        from: [conda-forge, wheels, nvidia]
        releases:
          11.8.0: [520.61.05, 520.06]
  - source: NVIDIA's CUDA Toolkit release notes; code read from cuBLAS of CUDA 12.3
    sass: [5.0, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 9.0]
    ptx: [9.0]
    floor: [525.60.13, 528.33]
    rows:
      - version: 12.0
        gcc: 12
        from: [wheels, nvidia]
        releases:
          12.0.0: [525.60.13, 527.41]
          12.0.1: [525.85.12, 528.33]
      - version: 12.1
        gcc: 12
        from: [conda-forge, wheels, nvidia]
        releases:
          12.1.0: [530.30.02, 531.14]
          12.1.1: [530.30.02, 531.14]
      - version: 12.2
        gcc: 12
        from: [wheels, nvidia]
        releases:
          12.2.0: [535.54.03, 536.25]
          12.2.1: [535.86.09, 536.67]
          12.2.2: [535.104.05, 537.13]
      - version: 12.3
        gcc: 12
        from: [wheels, nvidia]
        releases:
          12.3.0: [545.23.06, 545.84]
          12.3.1: [545.23.08, 546.12]
          12.3.2: [545.23.08, 546.12]
      - version: 12.4
        gcc: 13
        from: [conda-forge, wheels, nvidia]
        releases:
          12.4.0: [550.54.14, 551.61]
          12.4.1: [550.54.15, 551.78]
      - version: 12.5
        gcc: 13
        # The cuda-toolkit wheel of 12.5.1 pins the libraries of 12.5.0. These are from NVIDIA's index.
        wheels: {cudart: 12.5.82, cublas: 12.5.3.2, cufft: 11.2.3.61, curand: 10.3.6.82, cusolver: 11.6.3.83,
                 cusparse: 12.5.1.3, nvrtc: 12.5.82, cupti: 12.5.82, nvjitlink: 12.5.82, nvcc: 12.5.82,
                 npp: 12.3.0.159, nvjpeg: 12.3.2.81, nvfatbin: 12.5.82}
        from: [wheels, nvidia]
        releases:
          12.5.0: [555.42.02, 555.85]
          12.5.1: [555.42.06, 555.85]
      - version: 12.6
        gcc: 13
        from: [conda-forge, wheels, nvidia]
        releases:
          12.6.0: [560.28.03, 560.76]
          12.6.1: [560.35.03, 560.94]
          12.6.2: [560.35.03, 560.94]
          12.6.3: [560.35.05, 561.17]
  - source: NVIDIA's CUDA Toolkit release notes; code read from cuBLAS of CUDA 12.9
    sass: [5.0, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 9.0, 10.0, 12.0]
    ptx: [12.0]
    floor: [525.60.13, 528.33]
    rows:
      - version: 12.8
        gcc: 13
        from: [conda-forge, wheels, nvidia]
        releases:
          12.8.0: [570.26, 570.65]
          12.8.1: [570.124.06, 572.61]
          12.8.2: [570.124.06, 572.61]
      - version: 12.9
        gcc: 13
        from: [conda-forge, wheels, nvidia]
        releases:
          12.9.0: [575.51.03, 576.02]
          12.9.1: [575.57.08, 576.57]
          12.9.2: [575.57.08, 576.57]
  - source: NVIDIA's CUDA Toolkit release notes; code read from cuBLAS of CUDA 13.0
    sass: [7.5, 8.0, 8.6, 9.0, 10.0, 12.0]
    ptx: [12.0]
    floor: [580.65.06, 580]
    rows:
      - version: 13.0
        gcc: 13
        from: [conda-forge, wheels, nvidia]
        releases:
          13.0.0: [580.65.06, 580]
          13.0.1: [580.82.07, 580]
          13.0.2: [580.95.05, 580]
          13.0.3: [580.95.05, 580]
      - version: 13.1
        gcc: 13
        from: [conda-forge, wheels, nvidia]
        releases:
          13.1.0: [590.44.01, 590]
          13.1.1: [590.48.01, 590]
          13.1.2: [590.48.01, 590]
      - version: 13.2
        gcc: 13
        from: [conda-forge, wheels, nvidia]
        releases:
          13.2.0: [595.45.04, 595]
          13.2.1: [595.58.03, 595]
          13.2.2: [595.71.05, 595]
      - version: 13.3
        gcc: 13
        from: [wheels, nvidia]
        releases:
          13.3.0: [610.43.02, 610]
          13.3.1: [610.43.02, 610]
      - version: 13.4
        gcc: 13
        from: [wheels, nvidia]
        releases:
          13.4.1: [615, 615]
          13.4.2: [615, 615]
          13.4.3: [615, 615]
      - version: 13.5
        gcc: 13
        from: [wheels, nvidia]
        releases:
          13.5.0: [620, 620]
