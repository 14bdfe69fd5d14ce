# Python packages that are tied to a CUDA or to a framework in ways that their metadata does not show.
# docs/tables.md describes the keys. The ties were read from the wheels on PyPI; scripts/check-matrix reads them again.
# The compute capabilities are those that each project documents.
gpu_packages:
  - name: torchvision
    library: pytorch
    on_library_index: true
    builds:  # Up to 0.29.0, each release requires one release of PyTorch.
      - {}
      - {from: 0.29.1, library: ">=2.14", cuda: 13}
  - name: torchaudio
    library: pytorch
    on_library_index: true
    known_through: 2.11
    builds:
      - {library: "<2.11"}
      - {from: 2.11.0, library: ">=2.11", cuda: 13.0}
      - {from: 2.11.1, library: ">=2.11", cuda: 13}
  - name: torchcodec
    library: pytorch
    on_library_index: true
    known_through: 1.0
    conda: [ffmpeg<8]
    builds:  # Before 0.14, PyPI's wheels decode on the CPU only.
      - {from: 0.0.1, library: 2.4}
      - {from: 0.1, library: 2.5}
      - {from: 0.2, library: 2.6}
      - {from: 0.3, library: 2.7}
      - {from: 0.6, library: 2.8}
      - {from: 0.8, library: 2.9}
      - {from: 0.10, library: 2.10}
      - {from: 0.11, library: 2.11}
      - {from: 0.12, library: ">=2.11"}
      - {from: 0.14, library: ">=2.11", cuda: 13}
  - name: triton
    library: pytorch
    cpu: triton
    comes_with_library: true
    known_through: 3.9
    builds:
      - {library: "<2.4"}
      - {from: 3.0, library: 2.4}
      - {from: 3.1, library: 2.5}
      - {from: 3.2, library: 2.6}
      - {from: 3.3, library: 2.7}
      - {from: 3.4, library: 2.8}
      - {from: 3.5, library: 2.9}
      - {from: 3.6, library: ">=2.10,<=2.11"}
      - {from: 3.7, library: ">=2.12,<=2.13"}
      - {from: 3.8, library: 2.14}
      - {from: 3.9, library: ">=2.15"}
  - name: xformers
    library: pytorch
    on_library_index: true
    known_through: 0.0.36
    builds:  # Several releases have a .post release for the next PyTorch.
      - {library: "<=2.0.1"}
      - {from: 0.0.22, library: ">=2.0.1,<=2.1.0"}
      - {from: 0.0.23, library: ">=2.1.1,<=2.1.2"}
      - {from: 0.0.24, library: 2.2.0}
      - {from: 0.0.25, library: ">=2.2.1,<=2.2.2"}
      - {from: 0.0.26, library: 2.3.0}
      - {from: 0.0.27, library: ">=2.3.1,<=2.4.0"}
      - {from: 0.0.28, library: ">=2.4.1,<=2.5.1"}
      - {from: 0.0.29, library: ">=2.5.1,<=2.6.0"}
      - {from: 0.0.30, library: 2.7.0}
      - {from: 0.0.31, library: 2.7.1}
      - {from: 0.0.32, library: 2.8.0}
      - {from: 0.0.33, library: 2.9}
      - {from: 0.0.34, library: 2.10.0, cuda: 12}
      - {from: 0.0.35, library: ">=2.10", cuda: 12, gpus: ">=7.5"}
      - {from: 0.0.36, caution: "has its kernels in the package mslk, which is empty on PyPI"}
  - name: bitsandbytes
    library: pytorch
    cpu: bitsandbytes
    gpus: ">=6.0"
    builds:  # One wheel has a library for each of several CUDA releases.
      - {cuda: "<=12.3", gpus: ">=5.0"}
      - {from: 0.43, cuda: ">=11.7,<13", gpus: ">=5.0"}
      - {from: 0.48, cuda: ">=11.8", library: ">=2.3"}
  - name: vllm
    library: pytorch
    known_through: 0.35
    gpus: ">=7.0"
    builds:
      - {from: 0.1, library: 2.0.1, cuda: 11}
      - {from: 0.2.2, library: 2.1, cuda: 12}
      - {from: 0.2.7, library: 2.1.2, cuda: 12}
      - {from: 0.4.1, library: 2.2.1, cuda: 12}
      - {from: 0.4.2, library: 2.3.0, cuda: 12}
      - {from: 0.5.2, library: 2.3.1, cuda: 12}
      - {from: 0.5.4, library: 2.4.0, cuda: 12}
      - {from: 0.6.4, library: 2.5.1, cuda: 12}
      - {from: 0.8, library: 2.6.0, cuda: 12}
      - {from: 0.9, library: 2.7.0, cuda: 12}
      - {from: 0.10, library: 2.7.1, cuda: 12}
      - {from: 0.10.2, library: 2.8.0, cuda: 12}
      - {from: 0.11.1, library: 2.9.0, cuda: 12}
      - {from: 0.14, library: 2.9.1, cuda: 12}
      - {from: 0.17, library: 2.10.0, cuda: 12}
      - {from: 0.20, library: 2.11.0, cuda: 13}
      - {from: 0.27, library: 2.13.0, cuda: 13}
      - {from: 0.33, library: 2.14.0, cuda: 13}

  # PyPI has only the source of these, and they are compiled against the locked PyTorch.
  - name: flash-attn
    library: pytorch
    extension: true
    requirements: [torch, einops]
    gigabytes_per_job: 9
    # Without the first, the build script downloads a wheel that no lock names.
    build_variables: {FLASH_ATTENTION_FORCE_BUILD: "TRUE", FLASH_ATTN_CUDA_ARCHS: "{gpu_families}"}
    builds:
      - {cuda: ">=11.4", gpus: ">=7.5"}
      - {from: 2, cuda: ">=11.7", gpus: ">=8.0"}
  - name: deepspeed
    library: pytorch
    toolchain: true
    cpu: deepspeed
    builds:  # Only a release from 2020 has a wheel, and uv would take that one.
      - {from: 0.3.2, gpus: ">=6.0"}
  - name: [torch-scatter, torch-spline-conv]
    library: pytorch
    extension: true
    cpu: NAME
    requirements: [torch]
    # Without this, a build on a machine with no GPU leaves the CUDA kernels out.
    build_variables: {FORCE_CUDA: "1"}
  - name: [torch-sparse, torch-cluster]
    library: pytorch
    extension: true
    cpu: NAME
    requirements: [torch, scipy]
    build_variables: {FORCE_CUDA: "1"}
  - {name: pyg-lib, library: pytorch, extension: true, cpu: NAME, build_variables: {FORCE_CUDA: "1"}}
  - {name: causal-conv1d, library: pytorch, extension: true, build_variables: {CAUSAL_CONV1D_FORCE_BUILD: "TRUE"}}
  - {name: mamba-ssm, library: pytorch, extension: true, build_variables: {MAMBA_FORCE_BUILD: "TRUE"}}
  - {name: torch-geometric, library: pytorch, cpu: NAME}
  # These are built from their repositories.
  - {name: [pytorch3d, detectron2], library: pytorch, extension: true, cpu: NAME}
  - {name: [diff-gaussian-rasterization, simple-knn], library: pytorch, extension: true}
  - {name: tinycudann, library: pytorch, extension: true, module: tinycudann_bindings, build_variables: {TCNN_CUDA_ARCHITECTURES: "{gpus}"}}
  # From version 2 on, mmcv has the kernels that were in mmcv-full.
  - {name: mmcv, library: pytorch, cpu: NAME}
  - {name: mmcv-full, library: pytorch, module: mmcv, extension: true, cpu: NAME}
  # These compile their kernels when they are first used.
  - {name: [gsplat, nerfacc], library: pytorch, toolchain: true}
  - {name: flashinfer-python, library: pytorch, module: flashinfer, toolchain: true, comes_with_library: true, gpus: ">=7.5"}
  # Their wheels ask for a range of PyTorch, and load only with the release that they were built for.
  - name: auto-gptq
    library: pytorch
    builds:
      - {from: 0.7, library: 2.2, cuda: 12, gpus: ">=6.0"}
  - name: autoawq-kernels
    library: pytorch
    module: torch
    builds:
      - {from: 0.0.9, library: 2.5, cuda: 12, gpus: ">=7.5,<10"}
  # It loads its own kernels only where they fit, and otherwise uses PyTorch's.
  - {name: torchao, library: pytorch, cpu: NAME, optional_kernels: true, comes_with_library: true}
  - name: spconv
    cpu: spconv
    builds:
      - {package: spconv-cu113, cuda: ">=11.3,<11.7", gpus: "<9.0"}
      - {package: spconv-cu117, cuda: 11.7, gpus: "<9.0"}
      - {package: spconv-cu118, cuda: 11.8}
      - {package: spconv-cu120, cuda: 12}
      - {package: spconv-cu121, cuda: ">=12.1,<13"}
      - {package: spconv-cu124, cuda: ">=12.4,<13"}
      - {package: spconv-cu126, cuda: ">=12.6,<13"}

  # These use no framework, and are compiled with the stack's nvcc.
  - {name: llama-cpp-python, module: llama_cpp, extension: true, cpu: NAME, gigabytes_per_job: 2, build_variables: {CMAKE_ARGS: -DGGML_CUDA=on}}
  - {name: pycuda, extension: true, toolchain: true}
  - name: ctranslate2
    cpu: ctranslate2
    second_cuda: true
    known_through: 4.9
    builds:
      - {from: 2.24, cuda: 11}
      - {from: 3, cuda: 11, cudnn: 8}
      - {from: 4, cuda: 12, cudnn: 8}
      - {from: 4.5, cuda: 12, cudnn: 9}
      - {from: 4.6.3, cuda: 12}
  - name: paddlepaddle-gpu
    module: paddle
    cpu: paddlepaddle
    known_through: 2.6
    builds:
      - {from: 2.6, cuda: 11.8, cudnn: 8, gpus: ">=6.1,<9.0"}
  - name: [mxnet-cu112, mxnet-cu117]
    module: mxnet
    components: [nccl]
    builds:
      - {cuda: ">=11.2,<12", cudnn: 8, gpus: "<9.0"}

  - name: cupy
    prefers_wheels: true  # They have the headers that it compiles its kernels with.
    components: [cufft, curand, cusolver, cusparse]
    builds:
      - {package: cupy-cuda102, cuda: 10.2}
      - {package: cupy-cuda110, cuda: 11.0}
      - {package: cupy-cuda111, cuda: 11.1}
      - {package: cupy-cuda11x, cuda: ">=11.2,<12"}
      - {package: cupy-cuda12x, from: 11.5, cuda: 12}
      - {package: cupy-cuda13x, from: 13.6, cuda: 13}
  - name: numba-cuda
    module: numba.cuda
    prefers_wheels: true
    builds:
      - {extra: cu11, cuda: 11}
      - {extra: cu12, cuda: 12}
      - {extra: cu13, from: 0.19, cuda: 13}
  - name: cuda-bindings
    module: cuda.bindings
    cpu: cuda-bindings
    comes_with_library: true
    builds:
      - {cuda: 11}
      - {from: 12, cuda: 12}
      - {from: 13, cuda: 13}
    known_through: 13
  - name: onnxruntime-gpu
    module: onnxruntime
    cpu: onnxruntime
    known_through: 1.32
    components: [cufft, curand]
    builds:
      - {cuda: 10, cudnn: 7}
      - {from: 1.5, cuda: 10.2, cudnn: 8}
      - {from: 1.7, cuda: 11, cudnn: 8}
      - {from: 1.19, cuda: 12, cudnn: 9, gpus: ">=6.0"}
      - {from: 1.27, cuda: 13, cudnn: 9}
  - name: tensorrt
    prefers_wheels: true
    gpus: ">=7.5"
    builds:
      - {package: tensorrt-cu11, from: 10, cuda: 11}
      - {package: tensorrt-cu12, from: 10, cuda: 12}
      - {package: tensorrt-cu13, from: 10.13, cuda: 13}
  # RAPIDS. The lowest versions keep out the empty packages that hold these names.
  - name: [cudf, cuml, cugraph, cuvs, rmm, dask-cudf, pylibraft, cucim, raft-dask, pylibcudf, kvikio, nx-cugraph, cudf-polars]
    prefers_wheels: true
    gpus: ">=7.0"
    builds:
      - {package: NAME-cu11, from: 22.10, cuda: ">=11.4,<12"}
      - {package: NAME-cu12, from: 23.6, cuda: 12}
      - {package: NAME-cu12, from: 26.2, cuda: ">=12.9,<13"}
      - {package: NAME-cu13, from: 25.10, cuda: 13}
  - name: faiss
    cpu: faiss-cpu
    prefers_wheels: true
    builds:
      - {package: faiss-gpu, gpus: "<9.0"}  # These hold their own CUDA.
      - {package: faiss-gpu-cu11, cuda: 11, gpus: ">=7.0,<9.0"}
      - {package: faiss-gpu-cu12, cuda: 12, gpus: ">=7.0,<9.0"}
      - {package: faiss-gpu, from: 1.14, cuda: ">=12.6,<13", gpus: ">=7.0"}
