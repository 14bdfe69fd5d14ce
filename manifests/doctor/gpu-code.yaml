# Whether a build has code for the GPU.
rules:
  - signs: ['not built with CUDA kernel binaries compatible with compute capability (?P<capability>\d+\.\d)', 'jit-compiled from PTX', 'PTX JIT compilation was disabled']
    source: TensorFlow 2.19, libtensorflow_framework
    sample: 'W TensorFlow was not built with CUDA kernel binaries compatible with compute capability 9.0.'
    causes: [{cause: ptx-jit, severity: warning, weight: 70, says: 'This build has no machine code for the GPU[[ (compute capability {capability})]], so the driver compiles PTX, which can take half an hour', fix: '`{export CUDA_CACHE_MAXSIZE=4294967296}`, so that it happens once; or: <replan>'}]
  - signs:
      - 'with CUDA capability (?P<capability>sm_\d+) is not compatible'
      - 'which is of (cuda capability|compute capability \(CC\)) (?P<capability>\d+\.\d)'
      - 'no kernel image is available'
      - '<status>209\b'
      - 'CUDA error DRIVER: ''(209|300)'''
      - '(compute|CUDA) capability[^\n]{0,30}(is not supported|not supported by|is too (old|low))'
      - 'cudaErrorNoKernelImageForDevice'
      - 'CUDA_ERROR_NO_BINARY_FOR_GPU'
      - 'invalid device function'
      - 'cudaErrorInvalidDeviceFunction'
      - '(CUDNN|CUBLAS|CUSOLVER|CUSPARSE)_STATUS_(NOT_SUPPORTED_)?ARCH_MISMATCH'
      - 'Ignoring visible gpu device…minimum required Cuda capability'
      - 'PyTorch no longer supports this GPU'
      - 'cuDNN version \d+ is not compatible with devices with SM'
      - 'too old to be supported by the triton GPU compiler'
      - 'does not support explicit gemm algorithms'
      - 'A GPU with NVIDIA Volta\S* \(Compute Capability 7\.0\) or newer architecture is required'
      - 'not compatible with Paddle installation with arch'
      - 'is for sm\d+-sm\d+, but was built for sm\d+'
      - 'THCGeneral\.cpp( line=|:)\d+ error=11 : invalid argument'
    source: CUDA, the texts in libcudart; PyTorch, torch/cuda/__init__.py
    sample: 'RuntimeError: CUDA error: no kernel image is available for execution on the device'
    causes:
      - cause: gpu-unsupported
        weight: 90
        says: '[[{framework_fits}, so it is an extension or another package[[, perhaps {raiser},]] that lacks code for this GPU||This build has no code for the GPU[[ (compute capability {capability})]][[. CUDA {serving} has code for it, but the framework must have been built for it too]]]]'
        fix: '[[take a release of that package that is built for the GPU, or delete its `build` folder and compile it again with TORCH_CUDA_ARCH_LIST set to {all_capabilities}, as {framework_fits}||install a build with code for this GPU. For a new GPU, that means a newer CUDA: <replan>. If the error is in an extension, compile that again with TORCH_CUDA_ARCH_LIST set to [[{all_capabilities}||the GPU''s compute capability]]]]'
      - {cause: toolchain, weight: 60, says: 'An extension was compiled on or for another GPU', fix: 'delete its `build` folder and ~/.cache/torch_extensions, and compile it again with TORCH_CUDA_ARCH_LIST set to [[{all_capabilities}||the GPU''s compute capability]]'}
  - signs:
      - 'Unsupported gpu architecture ''(?P<capability>(compute|sm)_\d+)'
      - 'Value ''(?P<capability>sm_\d+)\w?'' is not defined for option'
      - 'ptxas does not support (CC )?(?P<capability>\d+\.\d)'
      - 'Unknown CUDA arch \((?P<capability>\d+\.\d)'
    source: nvcc; PyTorch, torch/utils/cpp_extension.py
    sample: "nvcc fatal   : Unsupported gpu architecture 'compute_89'"
    causes:
      - {cause: toolchain, weight: 85, says: 'The compiler cannot target this GPU[[ (compute capability {capability})]][[; that of CUDA {compilers} can]]', fix: '`which -a nvcc ptxas` shows which is found. Install a toolkit that knows the GPU (`toolchain: true` in a manifest), or name only architectures that this one knows in TORCH_CUDA_ARCH_LIST or the `-gencode` options, such as "8.0+PTX"'}
      - {cause: gpu-unsupported, weight: 44, says: 'The whole CUDA release is too old or too new for the GPU', fix: '<replan>'}
  - signs: ['invalid value for --gpu-architecture']
    source: NVRTC; pytorch/pytorch#87595
    sample: 'nvrtc: error: invalid value for --gpu-architecture (-arch)'
    causes: [{cause: gpu-unsupported, weight: 90, says: 'The framework compiles kernels while it runs, and its own CUDA is older than the GPU[[, which needs CUDA {compilers}]]', fix: 'take a build for a newer CUDA: <replan>'}]
  - signs: ['SM \((?P<capability>\d{2,3})\) may not be included in the fatbin', 'Could not find compatible tinycudann extension for compute capability', 'Failed to load…fatbin \(CUDA error 20[09]\)']
    source: Genesis-Embodied-AI/genesis-world#2942; tiny-cuda-nn
    sample: 'RuntimeError: This SM (120) may not be included in the fatbin'
    causes: [{cause: gpu-unsupported, weight: 90, escapes_audit: true, says: '[[The package {raiser}||A package]] has no code for this GPU[[ (compute capability {capability})]]', fix: 'take another release of it, newer or older, that is built for this GPU; or compile it on this machine'}]
  - signs: ['cutlass[FB]: no kernel found to launch']
    source: PyTorch, attention.cu; huggingface/transformers#28731
    sample: 'RuntimeError: cutlassF: no kernel found to launch!'
    causes: [{cause: gpu-unsupported, weight: 88, escapes_audit: true, likelier_with: [capability<8.0], says: 'This attention implementation does not support that data type on this GPU. bfloat16 needs compute capability 8.0', fix: 'use float16 (`torch_dtype=torch.float16`), or call `torch.backends.cuda.enable_mem_efficient_sdp(False)` and `enable_flash_sdp(False)`'}]
  - signs: ['PTX version \d+\.\d does not support target ''(?P<capability>sm_\d+)']
    source: Triton 3.2
    sample: "LLVM ERROR: PTX version 8.5 does not support target 'sm_120'."
    causes: [{cause: gpu-unsupported, weight: 90, says: "The framework's own compiler is older than the GPU (compute capability {capability})", fix: 'take a newer release: <replan>'}]
  - signs: ['''(?P<capability>sm_\d+)a?'' is not a recognized processor']
    source: Triton 3.2, libtriton
    sample: "'sm_89' is not a recognized processor for this target (ignoring processor)"
    causes: [{cause: gpu-unsupported, severity: warning, weight: 60, escapes_audit: true, says: "The framework's own compiler is older than the GPU (compute capability {capability}), and compiles for an earlier one", fix: 'if an error follows, take a newer release: <replan>'}]
  - signs: ['Failed to compile PTX code', 'CUDA_ERROR_INVALID_PTX', 'cudaErrorInvalidPtx', 'a PTX JIT compilation failed', '(NVJITLINK_)?ERROR_PTX_COMPILE', 'device kernel image is invalid', 'CUDA_ERROR_INVALID_IMAGE']
    source: CUDA, the texts in libcudart; nvJitLink.h
    sample: 'RuntimeError: Triton Error [CUDA]: device kernel image is invalid'
    causes:
      - {cause: gpu-unsupported, weight: 70, says: 'The toolkit cannot target this GPU; CUDA 13 starts at compute capability 7.5', fix: '<replan>'}
      - {cause: toolchain, weight: 65, says: 'ptxas and the compiler that wrote the PTX are from different CUDA releases', fix: '`which -a ptxas` shows which is found; <path>'}
      - {cause: driver-too-old, weight: 55, says: 'The driver is older than the code that it was given', fix: 'update the driver[[ to {needs_driver}]], or: <replan><forward>'}
  - signs: ['Adding visible gpu devices: \d']
    source: TensorFlow
    sample: 'I gpu_device.cc:1484] Adding visible gpu devices: 0'
    role: last
    causes: [{cause: ptx-jit, severity: warning, weight: 50, says: 'The log has no error. If the job stands still here for minutes, the driver is compiling PTX', fix: 'let it finish once with `{export CUDA_CACHE_MAXSIZE=4294967296}`; `envforge watch --pid PID` confirms it. To avoid it: <replan>'}]
