# JAX: one row for each CUDA major version of a run of releases. docs/tables.md describes the keys.
frameworks:
  - name: jax
    source: jax-ml/jax at each release tag (setup.py, .bazelrc, docs/installation.md, CHANGELOG.md)
    package: jax
    build: cuda12
    requires: ["jax[cuda12]=={version}"]
    bare: ["jax[cuda12-local]=={version}"]
    wheels: open
    xla: true
    sass: [5.2, 6.0, 7.0, 8.0, 9.0, 10.0, 12.0]  # built for 5.0, but supported from 5.2
    ptx: [12.0]
    cuda_range: ">=12.6,<13"  # its nvcc wheel must be 12.6.85 or later
    cudnn_range: ">=9.8,<10,!=9.10.0"
    problems:
      - {several_gpus: true, cuda: ">=12.9", cudnn: "<9.10.1", effect: refuse, cause: version-conflict,
         source: jax_plugins/cuda/__init__.py; the release notes of cuDNN 9.10,
         says: "it refuses cuDNN before 9.10.1 beside cuBLAS 12.9, because that pair multiplies matrices wrongly"}
    rows:
      # Before 0.4.30 the build for a separate CUDA is not on PyPI.
      - {releases: [0.4.26, 0.4.27, 0.4.28], python: ">=3.9,<=3.12", bare: [], cuda_range: ">=12.1,<12.9",
         cudnn_range: 8.9, sass: [5.2, 6.0, 7.0, 8.0, 9.0], ptx: [9.0], pins: [numpy<2]}
      - {releases: [0.4.29], python: ">=3.9,<=3.12", bare: [], cuda_range: ">=12.1,<12.9", cudnn_range: 9,
         sass: [5.2, 6.0, 7.0, 8.0, 9.0], ptx: [9.0]}
      - {releases: [0.4.30], python: ">=3.9,<=3.12", cuda_range: ">=12.1,<12.9", cudnn_range: 9,
         sass: [5.2, 6.0, 7.0, 8.0, 9.0], ptx: [9.0]}
      - {releases: [0.4.31, 0.4.33], python: ">=3.10,<=3.12", cuda_range: ">=12.1,<12.9",
         cudnn_range: ">=9.1,<10", sass: [5.2, 6.0, 7.0, 8.0, 9.0], ptx: [9.0]}
      - {releases: [0.4.34, 0.4.35], python: ">=3.10,<=3.13", cuda_range: ">=12.1,<12.9",
         cudnn_range: ">=9.1,<10", sass: [5.2, 6.0, 7.0, 8.0, 9.0], ptx: [9.0]}
      - {releases: [0.4.36, 0.4.37, 0.4.38, 0.5.0, 0.5.1, 0.5.2, 0.5.3], python: ">=3.10,<=3.13",
         cuda_range: ">=12.6,<12.9", cudnn_range: ">=9.1,<10", sass: [5.2, 6.0, 7.0, 8.0, 9.0], ptx: [9.0]}
      - {releases: [0.6.0, 0.6.1], python: ">=3.10,<=3.13", cuda_range: ">=12.6,<12.9"}
      - {releases: [0.6.2], python: ">=3.10,<=3.13"}
      - {releases: [0.7.0], python: ">=3.11,<=3.13"}
      - {releases: [0.7.1, 0.7.2, 0.8.0, 0.8.1, 0.8.2, 0.8.3, 0.9.0, 0.9.0.1, 0.9.1, 0.9.2, 0.10.0, 0.10.1, 0.10.2],
         python: ">=3.11,<=3.14"}
      - {releases: [0.11.0, 0.11.1, 0.11.2, 0.12.0, 0.12.0.1, 0.12.1], python: ">=3.12,<=3.14"}

  - name: jax
    source: jax-ml/jax at each release tag (setup.py, .bazelrc, docs/installation.md, CHANGELOG.md)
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
      - {releases: [0.11.0, 0.11.1, 0.11.2, 0.12.0, 0.12.0.1], python: ">=3.12,<=3.14"}
      - {releases: [0.12.1], python: ">=3.12,<=3.15"}
