# NVIDIA's forward-compatibility package. docs/tables.md describes the keys.
# `branches` is read from each release's libcuda, which lists them in its note .note.cuda.fwd_compatibility. Its own branch is left
# out here, since that driver needs no help. `gpus` are those that the release's own driver and CUDA support.
forward_compat:
  - {version: 12.9.1, driver: 575.57.08, branches: [535, 550, 560, 565, 570], gpus: ">=5.0", glibc: 2.28}
  - {version: 13.1.1, driver: 590.48.01, branches: [535, 550, 570, 575, 580], gpus: ">=7.5", glibc: 2.28}
  - {version: 13.2.0, driver: 595.45.04, branches: [535, 570, 580, 590], gpus: ">=7.5", glibc: 2.28}
