# Messages of particular GPU libraries.
rules:
  # Attention kernels
  - signs: ['FlashAttention(-?2)? (only supports|is only supported on) (Ampere|Hopper|Turing)', 'FA2 is only supported on devices with compute capability', 'Expected is_sm\w+ (\|\| is_sm\w+ )*to be true', 'FlashAttention backward for head dim…requires A100']
    source: FlashAttention; vLLM, flash_attn_interface.py
    sample: 'RuntimeError: FlashAttention only supports Ampere GPUs or newer.'
    causes: [{cause: gpu-unsupported, weight: 95, escapes_audit: true, says: 'FlashAttention 2 needs compute capability 8.0 or later, so it has no kernels for a T4, a V100 or an RTX 20', fix: 'choose another attention, such as `attn_implementation="sdpa"` or `"eager"`, or run `{uninstall flash-attn}` so that it is not chosen'}]
  - signs: ['FlashAttention(-?2)? only supports? (fp16 and bf16|torch\.float16 and torch\.bfloat16)']
    source: FlashAttention; Transformers, modeling_utils.py
    sample: 'RuntimeError: FlashAttention only support fp16 and bf16 data type'
    causes: [{cause: crash, weight: 90, says: 'The program gave FlashAttention 32-bit numbers', fix: 'load the model with `torch_dtype=torch.bfloat16`, or run it under `torch.autocast`'}]
  - signs: ['No available kernel\. Aborting execution']
    source: PyTorch
    sample: 'RuntimeError: No available kernel. Aborting execution.'
    causes: [{cause: gpu-unsupported, weight: 85, escapes_audit: true, says: 'The program allows only FlashAttention, which needs compute capability 8.0, 16-bit numbers and Linux', fix: 'allow the other kernels in its `sdp_kernel` or `sdpa_kernel` call (`enable_math=True`), or use float16'}]
  - signs: ['FlashAttention2 has been toggled on, but it cannot be used', 'not found in your environment: flash_attn', 'No module named ''flash_attn(_2_cuda)?''']
    source: Transformers, modeling_utils.py
    sample: 'ImportError: FlashAttention2 has been toggled on, but it cannot be used, as flash_attn is absent'
    packages: [flash-attn]
    causes: [{cause: python-package, weight: 88, says: 'The model asks for flash-attn, which is not installed or does not load', fix: 'pass `attn_implementation="sdpa"`, which needs nothing; or, with PyTorch and nvcc in place, run `[[envforge add flash-attn --name {env}||{install flash-attn} --no-build-isolation]]`'}]
  - signs: ['(?P<extension>flash_attn\w*\.[\w.-]*so): undefined symbol: (?P<symbol>\w+)']
    source: Dao-AILab/flash-attention
    sample: 'ImportError: /v/flash_attn_2_cuda.cpython-311-x86_64-linux-gnu.so: undefined symbol: _ZN3c103newEv'
    packages: [flash-attn]
    causes: [{cause: python-package, weight: 95, says: 'This flash-attn was compiled for another version of PyTorch, or for the other C++ ABI', fix: 'install the wheel from its releases page whose name has your torch version, CUDA and `torch.compiled_with_cxx11_abi()`; that is often an earlier flash-attn. Or compile it: `FLASH_ATTENTION_FORCE_BUILD=TRUE {rebuild flash-attn}`'}]
  - signs: ['xFormers can.t load C\+\+/CUDA extensions(…PyTorch (?P<built>[\w.+]+) with CUDA \w+ \(you have (?P<have>[\w.+]+)\))?', 'xFormers wasn.t buil[dt] with CUDA support', 'Need to compile C\+\+ extensions to (get sparse attention|use all xFormers)', 'No such operator xformers::']
    source: xFormers, _cpp_lib.py
    sample: "WARNING[XFORMERS]: xFormers can't load C++/CUDA extensions. Built for: PyTorch 2.3.0+cu121 with CUDA 1201 (you have 2.4.0+cpu)"
    packages: [xformers, torch]
    causes: [{cause: python-package, weight: 88, says: 'xFormers was built for another PyTorch[[, {built}, than the installed {have}]], so its kernels do not load', fix: 'install the two together, as builds for the same CUDA and from the same index: `{install xformers [[torch=={built}||torch]]}`. A `+cpu` build of torch must go first'}]
  - signs: ['device=cpu \(supported: \{''cuda''\}\)']
    source: xFormers
    sample: "`cutlassF` is not supported because: device=cpu (supported: {'cuda'})"
    packages: [torch]
    causes: [{cause: python-package, weight: 80, says: 'xFormers got tensors on the CPU. PyTorch may be a CPU-only build', fix: 'if `torch.cuda.is_available()` is False, <gpu_build>. Otherwise move the model to the GPU, or turn xFormers off'}]
  - signs: ['requires device with capability [<>]=? \(\d+, \d\) but your GPU has capability \((?P<capability>\d+, \d)\)', 'bf16 is only supported on A100\+']
    source: xFormers, ops/fmha/common.py
    sample: '`fa2F` requires device with capability > (8, 0) but your GPU has capability (7, 5) (too old)'
    role: echo
    causes: [{cause: gpu-unsupported, weight: 82, escapes_audit: true, says: 'xFormers has no kernel for this data type on this GPU[[ (compute capability {capability})]]', fix: 'on a GPU before Ampere, use float16 or float32 in place of bfloat16. On a very new one, run `{upgrade xformers}`. Or turn xFormers off, so that PyTorch''s own attention is used'}]
  - signs: ['No operator found for `memory_efficient_attention']
    source: xFormers
    sample: 'NotImplementedError: No operator found for `memory_efficient_attention_forward` with these inputs'
    role: echo
    packages: [xformers, torch]
    causes: [{cause: python-package, weight: 65, says: 'None of xFormers'' kernels can be used. Usually it was built for another PyTorch', fix: '`python -m xformers.info` shows why. Install the xformers that goes with this torch, from the same index, or turn it off'}]
  - signs: ['Bfloat16 is only supported on GPUs with compute capability of at least', 'Current CUDA Device does not support bfloat16', 'Your setup doesn.t support bf16', 'Feature ''[\w. ]+'' requires \.target sm_\d+ or higher', '--tf32 requires Ampere', 'bf16 mixed precision requires', 'type fp8e4nv not supported in this architecture|fp8e4nv data type is not supported', '_scaled_mm is only supported on CUDA devices with compute capability']
    source: PyTorch, autocast_mode.py; Transformers, training_args.py; ptxas
    sample: 'ValueError: Bfloat16 is only supported on GPUs with compute capability of at least 8.0.'
    causes: [{cause: gpu-unsupported, weight: 92, escapes_audit: true, says: 'The GPU lacks this number format. bfloat16 and TF32 need compute capability 8.0, and FP8 needs 8.9', fix: 'use float16 or float32: `--dtype half`, `fp16=True` or `torch_dtype=torch.float16`. If the GPU is new enough, check that `torch.cuda.is_available()`'}]

  # bitsandbytes
  - signs:
      - 'CUDA Setup failed despite (GPU|CUDA) being available'
      - 'bitsandbytes was compiled without GPU support'
      - '(libbitsandbytes\w*\.so: )?undefined symbol: c(adam32bit|get_col_row_stats|quantize|dequantize|get_managed_ptr)\w*'
      - 'Required library version not found: libs?bitsandbytes'
      - 'Could not (find the bitsandbytes CUDA binary|load bitsandbytes native library)'
      - 'Configured CUDA binary not found at'
      - '(NoneType'' object has no attribute|function) ''c(adam32bit|quantize|dequantize|get_col_row)\w*'
      - 'libbitsandbytes\w*\.(so|dll): <lost>'
      - 'argument of type ''WindowsPath'' is not iterable'
    source: bitsandbytes, cextension.py; bitsandbytes-foundation/bitsandbytes#492
    sample: 'RuntimeError: CUDA Setup failed despite GPU being available.'
    packages: [bitsandbytes]
    causes:
      - {cause: python-package, weight: 84, says: 'bitsandbytes has no library for this CUDA or this system, or found no CUDA and took its CPU library', fix: 'run `{upgrade bitsandbytes}`: later releases use PyTorch''s CUDA, and support Windows. PyTorch must be a CUDA build. `python -m bitsandbytes` shows what it finds'}
      - {cause: missing-library, weight: 60, says: 'An old bitsandbytes does not find libcudart and libcusparse', fix: 'put the `lib` folder of the CUDA that PyTorch was built for on LD_LIBRARY_PATH; BNB_CUDA_VERSION chooses another of its builds'}
  - signs: ['quantization requires (Accelerate|the latest version of bitsandbytes)', 'Using [^\n]{0,80} requires Accelerate', 'No package metadata was found for bitsandbytes', 'No module named ''triton\.ops''']
    source: Transformers, quantizer_bnb_8bit.py
    sample: 'ImportError: Using `bitsandbytes` 4-bit quantization requires the latest version of bitsandbytes'
    packages: [bitsandbytes]
    causes: [{cause: python-package, weight: 88, says: 'bitsandbytes or Accelerate is missing or too old. The same error appears when PyTorch sees no GPU', fix: 'run `{upgrade bitsandbytes accelerate}`, and restart the notebook''s kernel'}]
  - signs: ['cublasLt ran into an error']
    source: bitsandbytes, functional.py
    sample: 'Exception: cublasLt ran into an error!'
    causes: [{cause: gpu-unsupported, weight: 75, escapes_audit: true, says: 'This bitsandbytes has no 8-bit matrix product for the GPU, as for an H100 before release 0.45', fix: 'run `{upgrade bitsandbytes}`, or load the model in 4 or 16 bits'}]

  # DeepSpeed, Apex and extensions that were built without their GPU part
  - signs: ['Installed CUDA version (?P<nvcc>[\d.]+) does not match the version torch was compiled with (?P<cuda>\d+\.\d)', 'detected CUDA version \(((?P<nvcc>[\d.]+)|%s)\) mismatches the version that was used to compile(…\((?P<cuda>\d+\.\d)\))?', 'Cuda extensions are being compiled with a version of Cuda that does not match(…compiled with Cuda (?P<cuda>\d+\.\d))?']
    source: PyTorch, torch/utils/cpp_extension.py; DeepSpeed
    sample: 'RuntimeError: The detected CUDA version (12.4) mismatches the version that was used to compile PyTorch (11.8).'
    causes: [{cause: toolchain, weight: 95, says: 'nvcc[[ {nvcc}]] is from a different CUDA release than the one that PyTorch was built with[[ ({cuda})]]', fix: '<toolkit>. Or install the PyTorch that is built for nvcc''s CUDA'}]
  - signs: ['object has no attribute ''ds_opt_(adam|adagrad|lion)''', 'module ''cpu_adam'' has no attribute', '(cpu_adam|fused_adam|transformer_inference|async_io|utils)\.so: <lost>', 'Unable to JIT load the \w+ op']
    source: DeepSpeed
    sample: "AttributeError: 'DeepSpeedCPUAdam' object has no attribute 'ds_opt_adam'"
    role: echo
    causes: [{cause: toolchain, weight: 80, says: 'DeepSpeed could not compile one of its operations. The compiler''s own error comes earlier', fix: '`ds_report` shows what is missing: it needs ninja, g++, and the nvcc of PyTorch''s CUDA. So <toolkit>. Then delete ~/.cache/torch_extensions'}]
  - signs: ['(is )?not compiled with (GPU|CUDA) support', 'implementation for device cuda(:\d+)? not found', 'Failed to load custom C\+\+ ops\. Running on CPU', 'Could not run ''(torch_\w+|mmcv|detectron2)::\w+'' with arguments from the ''CUDA'' backend']
    source: detectron2; MMCV
    sample: 'RuntimeError: Not compiled with GPU support'
    causes: [{cause: toolchain, weight: 85, says: 'An extension was compiled without its GPU part, because its build found no nvcc or no GPU', fix: '<toolkit>. Then `{export FORCE_CUDA=1}`, delete the extension''s `build` folder, and compile it again; or take its wheel for your torch and CUDA'}]
  - signs: ['No module named ''(?P<compiled>[\w.]+\._(C|ext)|amp_C|fused_\w+_cuda|\w+_cuda|MultiScaleDeformableAttention|diff_gaussian_rasterization|simple_knn)''', 'cannot import name ''(?P<compiled>_C|_ext|\w+_cuda)'' from', 'name ''(?P<compiled>_C)'' is not defined', 'Failed to load PyTorch (?P<compiled>C extensions)']
    source: Apex; MMCV
    sample: "ModuleNotFoundError: No module named 'mmcv._ext'"
    causes: [{cause: python-package, weight: 82, says: 'The compiled part of a package, {compiled}, was never built, or the source folder hides the installed package', fix: 'start Python outside the source folder. If that does not help, install the package with its extensions, with nvcc in place and CUDA_HOME set: `pip install --no-build-isolation .` in its folder (for Apex with --cpp_ext and --cuda_ext; for MMCV, `mim install mmcv`)'}]

  # ONNX Runtime, TensorRT and CTranslate2
  - signs: ['Specified provider ''(CUDA|Tensorrt)ExecutionProvider'' is not in available provider names', 'CUDAExecutionProvider`? (is not available|not available|was not found)', 'Asked to use `?CUDAExecutionProvider']
    source: ONNX Runtime
    sample: "UserWarning: Specified provider 'CUDAExecutionProvider' is not in available provider names."
    packages: [onnxruntime, onnxruntime-gpu]
    causes: [{cause: python-package, weight: 90, says: 'This is the CPU-only ONNX Runtime. If both packages are installed, the later one has overwritten the other', fix: 'run `{replace onnxruntime onnxruntime-gpu onnxruntime-gpu}`'}]
  - signs: ['Failed to load library \S*libonnxruntime_providers_\w+\.so with error: ']
    source: ONNX Runtime 1.20, onnxruntime_pybind11_state
    sample: '[E:onnxruntime] Failed to load library libonnxruntime_providers_cuda.so with error: '
    role: echo
  - signs: ['Failed to create (CUDA|Tensorrt)ExecutionProvider(\. Require cuDNN (?P<cudnn>\d+)\.\* and CUDA (?P<cuda>\d+))?', 'LoadLibrary failed with error 12[67]…onnxruntime_providers_\w+\.dll', 'CUDA_PATH is set but CUDA wasn.?t able to be loaded']
    source: ONNX Runtime 1.20, onnxruntime_pybind11_state
    sample: '[W:onnxruntime] Failed to create CUDAExecutionProvider. Require cuDNN 9.* and CUDA 12.*.'
    packages: [onnxruntime-gpu]
    causes: [{cause: missing-library, weight: 78, says: 'ONNX Runtime cannot load the CUDA[[ {cuda}]] and cuDNN[[ {cudnn}]] that it was built for, and so uses the CPU', fix: 'install those two and put them on the library path (PATH on Windows), or `import torch` first to use its copies. Or take the onnxruntime-gpu for your CUDA: up to 1.18 it is for CUDA 11 and cuDNN 8, and from 1.19 for CUDA 12 and cuDNN 9'}]
  - signs: ['Unsupported model IR version', 'Opset \d+ is under development', 'Could not find an implementation for (the node )?\S+\(\d+\)', 'This ORT build has \[…\] enabled\. Since ORT 1\.9']
    source: ONNX Runtime 1.20, onnxruntime_pybind11_state
    sample: 'Fail: [ONNXRuntimeError] : 1 : FAIL : Unsupported model IR version: 10, max supported IR version: 9'
    packages: [onnxruntime, onnxruntime-gpu]
    causes: [{cause: python-package, weight: 80, says: 'The model or the program was made for another release of ONNX Runtime', fix: 'upgrade onnxruntime or onnxruntime-gpu, or export the model with a lower opset and in float32. From 1.9 on, pass `providers=` to the session'}]
  - signs: ['Target GPU SM (?P<sm>\d+) is not supported by this TensorRT release', 'Unsupported SM: 0x\w+']
    source: DDTRobot/tita_rl_sim2sim2real#7
    sample: '[E] Error Code 9: API Usage Error (Target GPU SM 120 is not supported by this TensorRT release.)'
    causes: [{cause: gpu-unsupported, weight: 95, escapes_audit: true, says: 'This TensorRT has no code for the GPU[[ (sm_{sm})]]', fix: 'take a release that supports it: 10.8 or later, with CUDA 12.8, for Blackwell; 8.6 for Pascal; up to 10.4 for Volta'}]
  - signs: ['engine plan file is (not compatible with this version|generated on an incompatible device)', 'Serialization assertion…failed', 'Serialization Error in \w+: 0 \((Version|Magic) tag does not match']
    source: NVIDIA/TensorRT#2176
    sample: '[TRT] [E] The engine plan file is not compatible with this version of TensorRT'
    causes: [{cause: version-conflict, weight: 90, says: 'The engine file was built by another TensorRT or on another kind of GPU, or was not read as binary data', fix: 'delete it, and build it again from the ONNX model on this machine, with the TensorRT that will load it'}]
  - signs: ['getPluginCreator could not find plugin', 'Cannot deserialize plugin since corresponding IPluginCreator not found', 'Plugin not found, are the plugin name, version, and namespace correct']
    source: HorizonRobotics/alf#1709
    sample: '[TRT] [E] getPluginCreator could not find plugin Resize_TRT version 1'
    causes: [{cause: crash, weight: 85, says: 'The program has not registered a TensorRT plugin that the model uses, or this TensorRT lacks the operation', fix: 'call `trt.init_libnvinfer_plugins(None, "")` and load the project''s own plugin library first; otherwise take a newer TensorRT'}]
  - signs: ['Could not find any implementation for node']
    source: NVIDIA/TensorRT#3676
    sample: '[TRT] [E] Error Code 10: Internal Error (Could not find any implementation for node conv_3.)'
    causes:
      - {cause: out-of-memory, weight: 65, says: 'TensorRT may have had too little workspace for a layer', fix: 'raise the workspace (`--memPoolSize=workspace:4096`), or lower the largest shapes'}
      - {cause: python-package, weight: 60, says: 'This TensorRT cannot compile the layer', fix: 'take a newer TensorRT, or build in FP32'}
  - signs: ['Requested \w+ compute type, but the target device or backend do not support']
    source: CTranslate2, libctranslate2
    sample: 'ValueError: Requested float16 compute type, but the target device or backend do not support it'
    causes: [{cause: gpu-unsupported, weight: 88, escapes_audit: true, says: 'CTranslate2 runs on the CPU, or on a GPU that is too old for this number format', fix: 'pass `compute_type="int8"` or `"float32"`. With a GPU of compute capability 7.0 or later, check that `device="cuda"`'}]

  # vLLM and Triton
  - signs: ['No available memory for the cache blocks', 'max seq len \(\d+\)…(larger than the maximum number of tokens that can be stored|KV cache is needed)', 'Free memory on device…is less than desired GPU memory utilization']
    source: vLLM, worker.py
    sample: 'ValueError: No available memory for the cache blocks.'
    causes: [{cause: out-of-memory, weight: 92, says: 'The model and its KV cache do not fit into vLLM''s share of the GPU''s memory', fix: 'lower `--max-model-len`, and set `--gpu-memory-utilization` as high as the free memory allows. Stop other programs on the GPU, or use `--enforce-eager`, a quantised model or `--tensor-parallel-size`'}]
  - signs: ['Failed to infer device type', 'No platform detected, vLLM is running on UnspecifiedPlatform', '0 active drivers \(\[\]\)']
    source: vLLM, config.py
    sample: 'RuntimeError: Failed to infer device type'
    role: echo
    causes:
      - {cause: gpu-hidden, weight: 75, says: 'The library finds no GPU', fix: '`nvidia-smi` must work where it runs; <pass>'}
      - {cause: python-package, weight: 55, says: 'PyTorch may be a CPU-only build', fix: '<gpu_build>'}
  - signs: ['quantization method \S+ is not supported for the current GPU', 'Quantization scheme is not supported for the current GPU']
    source: vLLM, config.py
    sample: 'ValueError: The quantization method awq is not supported for the current GPU.'
    causes: [{cause: gpu-unsupported, weight: 92, escapes_audit: true, says: 'The kernels for this quantisation need a newer GPU', fix: 'take the model in another format, such as GPTQ or float16, or use a newer GPU'}]
  - signs: ['Total number of attention heads \(\d+\) must be divisible by tensor parallel size', 'number of required GPUs exceeds the total number of available']
    source: vLLM
    sample: 'ValueError: Total number of attention heads (28) must be divisible by tensor parallel size (8).'
    causes: [{cause: multi-gpu, weight: 88, says: 'The tensor-parallel size does not fit the model or the visible GPUs', fix: 'choose one that divides the number of heads, and is at most the number of GPUs'}]
  - signs: ['out of resource: shared memory, Required: \d+, Hardware limit']
    source: Triton
    sample: 'OutOfResources: out of resource: shared memory, Required: 131072, Hardware limit: 101376.'
    causes: [{cause: gpu-unsupported, weight: 88, escapes_audit: true, says: 'A Triton kernel is tuned for a GPU with more on-chip memory. This is not about /dev/shm or the main memory of the GPU', fix: 'lower the kernel''s block sizes or `num_stages`, use 16-bit numbers, or choose the library''s other implementation'}]
  - signs: ['PassManager::run failed', 'LLVM ERROR: (Cannot select: intrinsic %llvm\.nvvm|Failed to compute parent layout)', 'Unsupported conversion from \w+ to \w+', 'mma -> mma layout conversion is only supported on Ampere']
    source: Triton 3.2, libtriton
    sample: 'RuntimeError: PassManager::run failed'
    causes:
      - {cause: gpu-unsupported, weight: 70, escapes_audit: true, says: 'Triton cannot compile the kernel for this GPU. It has little support for GPUs before Ampere', fix: 'use float16 or float32, take another release of Triton, or choose the library''s implementation without Triton'}
      - {cause: python-package, weight: 60, says: 'The kernel may be written for another release of Triton', fix: 'install the triton that the project names'}
  - signs: ['Cannot find a working triton installation', 'Windows not yet supported for torch\.compile', 'No module named ''triton''', 'satisfies the requirement triton\b|No matching distribution found for triton\b']
    source: PyTorch, torch/_inductor/scheduler.py
    sample: 'RuntimeError: Cannot find a working triton installation.'
    packages: [triton]
    causes: [{cause: python-package, weight: 82, says: 'Triton is missing, or is not the release that this PyTorch uses. Its own builds are for Linux only', fix: 'install the triton that torch requires; on Windows, use triton-windows or WSL2. `TORCHDYNAMO_DISABLE=1` runs without compiling'}]
  - signs: ['libcuda\.so cannot found', '(ld|collect2)[^\n]{0,40}cannot find -lcuda\b']
    source: Triton, backends/nvidia/driver.py; pytorch/pytorch#107960
    sample: 'AssertionError: libcuda.so cannot found!'
    causes: [{cause: toolchain, weight: 90, says: 'The linker needs the driver''s libcuda.so, and that name is not in its folders', fix: 'run `sudo ldconfig` on the folder that has libcuda.so.1, and link libcuda.so to it there. Or `export LIBRARY_PATH=$CUDA_HOME/lib64/stubs` for the build; Triton also reads TRITON_LIBCUDA_PATH'}]

  # TensorFlow, JAX and CuPy
  - signs: ['No OpKernel was registered to support Op ''(Cudnn|Nccl)', 'explicitly assigned to /device:GPU:\d+ but available devices are', 'Could not satisfy explicit device specification', '(only supports|currently supports the) NHWC( tensor format)?( on (device type |the )?CPU)']
    source: TensorFlow 2.19, libtensorflow_framework
    sample: "InvalidArgumentError: No OpKernel was registered to support Op 'CudnnRNN' on the CPU"
    role: echo
    causes:
      - {cause: python-package, weight: 66, says: 'The model needs a GPU, and TensorFlow has none. It may be a CPU-only build', fix: 'install the GPU build with the CUDA and cuDNN that it was made for: `envforge init --framework tensorflow && envforge create`. Or use the CPU forms of the layers, and `allow_soft_placement=True`'}
      - {cause: missing-library, weight: 62, says: 'TensorFlow may have failed to open its CUDA libraries', fix: '<inspect>'}
  - signs: ['cuSolver internal error', '(gpu|cu)solverDnCreate\(&?handle\)`? failed', 'cuSolver has not been initialized']
    source: JAX
    sample: 'XlaRuntimeError: INTERNAL: operation gpusolverDnCreate(&handle) failed: cuSolver internal error'
    causes:
      - {cause: wrong-library, weight: 70, says: 'cuSOLVER and cuBLAS come from different CUDA releases, or not those that JAX was built for', fix: '<path>; `{upgrade jax[cuda12] nvidia-cublas-cu12}` brings a matching set'}
      - {cause: out-of-memory, weight: 66, says: 'cuSOLVER could not start, because no GPU memory was free', fix: '<holders>'}
  - signs: ['cannot open source file "[A-Z]:\\[^"]*\.cu"']
    source: cupy/cupy#2100
    sample: 'Catastrophic error: cannot open source file "C:\Users\Zoë\Temp\k.cubin.cu"'
    causes: [{cause: toolchain, weight: 92, says: 'NVRTC cannot open a path that has letters outside ASCII, such as that of the user''s folder', fix: 'set TEMP, TMP and CUPY_CACHE_DIR to a folder with a plain name, such as C:\tmp'}]
  - signs: ['CuPy is not correctly installed', 'Failed to import CuPy', 'Your CUDA environment is invalid']
    source: CuPy, _environment.py
    sample: 'ImportError: Failed to import CuPy.'
    role: echo
    causes: [{cause: python-package, weight: 70, says: 'This CuPy is for another CUDA than the one that is installed, or would have to be compiled', fix: 'uninstall every cupy package, and install the one for your CUDA, such as `{install cupy-cuda12x}`'}]
  - signs: ['Accessing a CuPy ndarr?a?y on CPU is not allowed']
    source: cupy/cupy#9223
    sample: 'RuntimeError: Accessing a CuPy ndarry on CPU is not allowed'
    packages: [cupy-cuda12x, numba]
    causes: [{cause: python-package, weight: 80, says: 'These releases of CuPy and Numba cannot exchange arrays, or the program reads a GPU array as if it were on the CPU', fix: 'upgrade both; to read the array on the CPU, call `.get()`'}]
  - signs: ['module ''faiss'' has no attribute ''(StandardGpuResources|GpuIndex\w+|GpuMultipleClonerOptions|index_cpu_to_\w+)''']
    source: Faiss
    sample: "AttributeError: module 'faiss' has no attribute 'StandardGpuResources'"
    causes: [{cause: python-package, weight: 90, says: 'This Faiss is the CPU-only build', fix: 'uninstall faiss-cpu, and run `{conda faiss-gpu}`'}]
  - signs: ['No module named ''_pywrap_tensorflow(_internal)?''']
    source: TensorFlow
    sample: "ImportError: No module named '_pywrap_tensorflow_internal'"
    role: echo
    causes: [{cause: missing-library, weight: 75, says: 'TensorFlow''s compiled part cannot load its DLLs', fix: 'install the very CUDA and cuDNN that this release was built for, on PATH, and the Visual C++ Redistributable. Or take another release, or the CPU package'}]
