# What exists for Windows. docs/tables.md describes the keys.
platform: win-64
python: ">=3.7"  # a venv's python.exe can be a launcher only from 3.7 on

sources:
  wheels: {cuda: ">=11.8", cudnn: ">=8.9.4,!=8.9.6,!=9.18.0,!=9.19.1"}
  nvidia: {cuda: ">=11.4", cudnn: ">=8.5"}  # the zips for windows-x86_64
  conda-forge: {cuda: ">=10", cudnn: ">=7.6"}
prefers_wheels: true
lacks_components: [cufile, nccl]
lacks_compiler: nvcc needs Visual Studio there, which envforge cannot install
# These releases open zlibwapi.dll at their first convolution, and do not bring it.
cudnn_needs: {releases: ">=8.3,<9", conda: libzlib-wapi}

own_builds:
  tensorflow:
    lacks: its GPU builds for Windows ended with 2.10
    instead: &wsl2 "use envforge under WSL2, where the builds for Linux run on the same GPU; or add `cuda: none`, for the CPU"
    gpu: {releases: ">=1.13,<2.11"}
    cpu:
      - {releases: ">=1.13,<2.11", requirement: "tensorflow=={version}"}
      - {releases: ">=2.11,<=2.18.0", requirement: "tensorflow=={version}", brings: "tensorflow-intel=={version}"}
      - {releases: ">2.18.0", requirement: "tensorflow=={version}"}
  pytorch:
    lacks: PyPI's wheels for Windows run on the CPU only, and the tables know the CUDA builds on PyTorch's index from 1.7 on
    # From the build scripts in pytorch/pytorch; the wheels have not been read. Each holds its own DLLs.
    gpu: {releases: ">=1.7", cuda: ">=11", all_from_index: true}
    cpu: [{releases: ">=1.7.1", requirement: "torch=={version}"}]
  jax:
    lacks: its CUDA plugin exists only for Linux
    instead: *wsl2
    cpu: [{requirement: "jax[cpu]=={version}"}]

# Read from the wheels on PyPI. The other GPU packages are as on Linux.
packages:
  bitsandbytes: {from: 0.43}
  torchcodec: {from: 0.7}
  triton: {lacks: "has no wheel for Windows; use WSL2, or the community's triton-windows"}
  vllm: &linux-only {lacks: "exists only for Linux; use WSL2"}
  faiss: {lacks: "has no GPU wheel for Windows; use WSL2, or faiss-cpu"}
  cudf: *linux-only
  cuml: *linux-only
  cugraph: *linux-only
  cuvs: *linux-only
  rmm: *linux-only
  dask-cudf: *linux-only
  pylibraft: *linux-only
