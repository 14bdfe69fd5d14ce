# Failures of CUDA and its libraries while a job runs.
rules:
  - signs: ['(Tried|try(ing)?) to allocate (?P<amount>\d{4,}(\.\d+)? ?GiB|more than 1EB)']
    source: PyTorch, CUDACachingAllocator.cpp
    sample: 'Tried to allocate 131060.03 GiB'
    causes:
      - {cause: python-package, weight: 92, says: 'No GPU has {amount}. An extension that was built for another framework, CUDA or GPU often asks for such a size', fix: 'install the versions that the project names, and <rebuild>'}
      - {cause: crash, weight: 80, says: 'The program may broadcast two tensors to a huge shape', fix: 'print the shapes in that line'}
  - signs:
      - '\b(causes|got|get|an|GPU|CUDA) OOM\b'
      - '(CUDA|CUDA error:|Cuda failure( 2)?|ran) ''?out of memory(\.? (Tried|trying) to allocate (?P<amount>[\d.]+ ?[KMG]iB))?'
      - 'OOM when allocating tensor'
      - '<status>2\)? ?: out of memory'
      - 'Out of memory (allocating|while trying to allocate|on device)'
      - 'CUDA_ERROR_OUT_OF_MEMORY'
      - 'cudaErrorMemoryAllocation'
      - 'RESOURCE_EXHAUSTED|ResourceExhaustedError'
      - '(torch|cuda|memory)\.OutOfMemoryError'
      - '(CUDNN|CUBLAS|CUSOLVER|CUSPARSE|CUFFT)_(STATUS_)?(INTERNAL_ERROR_DEVICE_)?ALLOC(ATION)?_FAILED'
      - 'Dst tensor is not initialized'
      - 'failed to allocate [\d.]+ ?[KMG]i?B? \(\d+ bytes\) from device'
      - 'Failed to allocate memory for requested buffer'
      - 'cudaMalloc failed|CUDA failed with error out of memory'
      - 'Allocation on device( \d+ would exceed allowed memory)?$'
      - 'Some modules are dispatched on the CPU or the disk'
      - 'NVML_SUCCESS == r INTERNAL ASSERT FAILED'
    source: CUDA, the texts in libcudart; TensorFlow 2.19, libtensorflow_cc and libtensorflow_framework
    sample: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB.'
    causes: [{cause: out-of-memory, weight: 90, says: 'The GPU ran out of memory[[ when asked for {amount}]]. The installation is not at fault', fix: '<holders>. Shorter or smaller inputs, 16-bit numbers, gradient checkpointing and `torch.no_grad()` for evaluation also help, and so may PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True'}]
  - signs: ['GPU sync failed']
    source: TensorFlow 2.19, libtensorflow_framework
    sample: 'InternalError: GPU sync failed'
    role: echo
    causes:
      - {cause: out-of-memory, weight: 70, says: "[[{other_program} took the GPU's memory in the middle of the run||The GPU's memory ran out in the middle of the run. Another program, such as a game, may have taken it]]",
         fix: '[[close {other_program} while you train||close other programs that use the GPU, or lower the batch size. `envforge watch {name} -- python train.py` names such a program]]'}
      - {cause: driver-broken, weight: 45, says: 'The driver reset the GPU', fix: '`sudo dmesg | grep -i xid`'}
  - signs: ['Assertion `(cur_target|t) >= 0 && (cur_target|t) < n_classes` failed', 'Target -?\d+ is out of bounds', 'Received a label value of -?\d+ which is outside the valid range']
    source: PyTorch; TensorFlow
    sample: 'Loss.cu:250: block: [0,0,0], thread: [3,0,0] Assertion `t >= 0 && t < n_classes` failed.'
    causes: [{cause: crash, weight: 92, says: 'A label in the program''s data is out of range: labels must go from 0 to the number of classes minus 1. The installation is not at fault', fix: 'print the smallest and the largest label. Make the last layer that wide, count the labels from 0, or set `ignore_index`'}]
  - signs: ['Assertion `(srcIndex < srcSelectDimSize|[^`]*index out of bounds[^`]*)` failed', 'index out of range in self']
    source: PyTorch
    sample: 'Indexing.cu:1308: Assertion `srcIndex < srcSelectDimSize` failed.'
    causes: [{cause: crash, weight: 92, says: 'An index is out of range. It is often a token that the embedding does not have, or an input longer than the model takes. The installation is not at fault', fix: 'truncate the inputs, and call `resize_token_embeddings` after adding tokens. One run on the CPU shows the index'}]
  - signs: ['Assertion `(input|target)_val >= zero && (input|target)_val <= one` failed', 'probability tensor contains either `inf`, `nan` or element < 0', 'returned nan values in its \d+th output', 'loss scale already at minimum', '(?-i:Loss is (nan|NaN))']
    source: PyTorch 2.6, libtorch_cpu
    sample: 'RuntimeError: probability tensor contains either `inf`, `nan` or element < 0'
    causes: [{cause: crash, weight: 85, says: 'The program''s numbers have become NaN or left their range, as float16 or too high a learning rate makes them', fix: 'use bfloat16 or float32, lower the learning rate, and check the data. For a binary loss, use BCEWithLogitsLoss'}]
  - signs: ['Could not create cudnn handle(: CUDNN_STATUS_\w+)?', 'failed to create cublas handle(: CUBLAS_STATUS_\w+)?', '(CUDNN|CUBLAS|CUSOLVER)_STATUS_NOT_INITIALIZED', 'cublas runtime error : library not initialized', 'Possibly insufficient driver version', 'perform BLAS operation using StreamExecutor without BLAS support', 'cublas runtime error : resource allocation failed', 'InternalError: Failed to create session']
    source: TensorFlow 2.19, libtensorflow_cc and libtensorflow_framework
    sample: 'E cuda_dnn.cc:329] Could not create cudnn handle: CUDNN_STATUS_INTERNAL_ERROR'
    role: echo
    packages: [cudnn]
    causes:
      - {cause: out-of-memory, weight: 72, says: 'The library could not start, because no GPU memory was free: the framework or another process had taken it all', fix: '<holders>. If the GPU is empty, <other_cuda>, delete ~/.nv, and run once on the CPU to rule out a bad index'}
      - {cause: wrong-library, weight: 55, says: 'cuDNN or cuBLAS is from another CUDA release', fix: '<path>'}
      - {cause: driver-too-old, weight: 45, says: 'The driver is older than this cuDNN needs', fix: 'update the driver[[ to {needs_driver} or later]], or: <replan>'}
  - signs: ['CUFFT_INTERNAL_ERROR']
    source: cuFFT, cufft.h
    sample: 'RuntimeError: cuFFT error: CUFFT_INTERNAL_ERROR'
    causes:
      - {cause: gpu-unsupported, weight: 66, escapes_audit: true, only_if: ['capability>=8.9', 'cuda<11.8'], likelier_with: ['capability>=8.9'], says: 'The cuFFT of CUDA 11.6 and 11.7 fails on Ada GPUs, such as the RTX 40 series and the L4', fix: 'take a build for CUDA 11.8 or later: <replan>'}
      - {cause: out-of-memory, weight: 62, says: 'cuFFT did not have enough GPU memory', fix: '<holders>'}
  - signs: ['(CUDNN|CUSOLVER)_STATUS_INTERNAL_ERROR', 'Failed to get convolution algorithm', 'DNN library (initialization failed|is not found)', 'Fail to find the dnn implementation', 'unable to find (an engine|a valid cuDNN algorithm)', 'No algorithm worked', 'RET_CHECK failure…dnn != nullptr', 'Failed to determine best cudnn convolution algorithm']
    source: PyTorch 2.6, libtorch_cuda; TensorFlow 2.19, libtensorflow_cc and libtensorflow_framework
    sample: 'UnknownError: Failed to get convolution algorithm.'
    role: echo
    packages: [cudnn]
    causes:
      - {cause: out-of-memory, weight: 62, says: 'The library did not have enough GPU memory', fix: '<holders>. If memory is free, <other_cuda>, and check that cuDNN is the version that the framework was built with'}
      - {cause: missing-library, weight: 58, says: 'cuDNN, or a part of it, is not installed', fix: '[[`envforge verify {env} --repair`||install the cuDNN that the framework was built with; <inspect>]]'}
      - {cause: wrong-library, weight: 56, says: 'The library that was loaded is not the version that the framework needs', fix: '<path>'}
      - {cause: gpu-unsupported, weight: 35, says: 'The library has no code for this GPU', fix: '<replan>'}
      - {cause: driver-too-old, weight: 34, says: 'The driver may be older than this cuDNN needs', fix: 'update the driver[[ to {needs_driver} or later]], or: <replan>'}
  - signs: ['CUBLAS_STATUS_(INVALID_VALUE|INTERNAL_ERROR|NOT_SUPPORTED)']
    source: cuBLAS, cublas_api.h; Fictionarry/TalkingGaussian#14
    sample: 'RuntimeError: CUDA error: CUBLAS_STATUS_INVALID_VALUE when calling `cublasSgemm`'
    role: echo
    causes:
      - {cause: wrong-library, weight: 66, says: 'cuBLAS and cuBLASLt may come from different CUDA releases', fix: '<path>, or a build for a newer CUDA'}
      - {cause: crash, weight: 60, says: 'The program may multiply matrices whose sizes do not fit', fix: 'one run on the CPU gives the real message'}
      - {cause: gpu-unsupported, weight: 50, escapes_audit: true, only_if: [capability<8.0, bfloat16], says: 'The GPU may lack the number format, as those before Ampere lack bfloat16', fix: 'use float16 or float32 in place of bfloat16 or int8'}
      - {cause: gpu-unsupported, weight: 48, says: 'The GPU may be newer than this cuBLAS', fix: 'take a build for a newer CUDA: <replan>'}
  - signs: ['CUBLAS_STATUS_EXECUTION_FAILED when calling']
    source: PyTorch, CUDABlas.cpp; coqui-ai/TTS#1517
    sample: 'RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling `cublasSgemm`'
    role: echo
    causes:
      - {cause: wrong-library, weight: 62, says: 'The system''s cuBLAS may have been loaded in place of the framework''s own', fix: '<path>'}
      - {cause: gpu-unsupported, weight: 60, says: 'The GPU is newer than this CUDA, as an RTX 30 or an A100 is for CUDA 10', fix: 'take a build for a newer CUDA: <replan>'}
      - {cause: crash, weight: 58, says: 'An earlier kernel of the program may have failed, on a bad index or shape', fix: 'one run on the CPU gives the real message'}
      - {cause: out-of-memory, weight: 54, says: 'The GPU had no memory left for the operation', fix: '<holders>'}
  - signs: ['(CUBLAS|CUDNN)_STATUS_EXECUTION_FAILED', 'Blas \w+ launch failed', 'CUDNN_STATUS_MAPPING_ERROR', 'cublas runtime error : the GPU program failed to execute', 'cuDNN \w* ?launch fail(ure|ed)', 'Failed to call (ThenRnn|DoRnn)\w+']
    source: TensorFlow 2.19, libtensorflow_cc and libtensorflow_framework
    sample: 'InternalError: Blas GEMM launch failed'
    role: echo
    causes:
      - {cause: gpu-unsupported, weight: 62, says: 'The GPU is newer than this CUDA, as an RTX 30 or an A100 is for CUDA 10', fix: 'take a build for a newer CUDA: <replan>. If the build is new enough, <other_cuda>, lower the batch size, and run once on the CPU to rule out a bad index'}
      - {cause: out-of-memory, weight: 58, says: 'The GPU had no memory left for the operation', fix: '<holders>'}
      - {cause: wrong-library, weight: 54, says: 'cuDNN or cuBLAS may not be the version that the framework was built with', fix: '<path>'}
      - {cause: crash, weight: 50, says: 'An earlier kernel of the program may have failed, on a bad index or shape', fix: 'one run on the CPU gives the real message'}
      - {cause: hardware, weight: 42, says: 'If it comes at random and only on one machine, that GPU may be failing', fix: '`envforge check {name} --deep`'}
      - {cause: ptx-jit, weight: 40, says: 'The library ran from PTX, on a GPU that it was never tested on', fix: '<replan>'}
  - signs: ['CUDNN_STATUS_(NOT_SUPPORTED|BAD_PARAM)']
    source: cuDNN
    sample: 'RuntimeError: cuDNN error: CUDNN_STATUS_NOT_SUPPORTED.'
    role: echo
    causes:
      - {cause: crash, weight: 62, says: 'cuDNN does not take this input: it may be too large, empty, of mixed types or not contiguous', fix: 'lower the batch size, and call `.contiguous()`. `torch.backends.cudnn.enabled = False` turns cuDNN off'}
      - {cause: wrong-library, weight: 50, says: 'cuDNN may not be the version that the framework needs', fix: '<path>'}
      - {cause: gpu-unsupported, weight: 45, says: 'The GPU may be newer than this cuDNN', fix: 'take a build for a newer CUDA: <replan>'}
  - signs: ['device-side assert triggered', 'CUDA_ERROR_ASSERT']
    source: CUDA, the texts in libcudart
    sample: 'RuntimeError: CUDA error: device-side assert triggered'
    causes: [{cause: crash, weight: 70, says: 'An assertion failed in a GPU kernel. That is a bug in the program or its data, such as a label or an index out of range', fix: 'compare the labels with the number of classes, and the indices with the embedding''s size. `CUDA_LAUNCH_BLOCKING=1` or one run on the CPU shows the line'}]
  # A launch also fails when another program takes the memory from under a running job.
  - signs: ['could not synchronize on CUDA context: CUDA_ERROR_LAUNCH_FAILED(: unspecified launch failure)?']
    source: TensorFlow, stream_executor/cuda/cuda_driver.cc
    sample: 'E cuda_driver.cc:1047] could not synchronize on CUDA context: CUDA_ERROR_LAUNCH_FAILED'
    causes:
      - {cause: crash, weight: 62, says: 'Some GPU code failed. That is usually a fault in the program, such as an index out of range', fix: 'run it once on the CPU, which shows the line, and try a smaller batch. `envforge check {name} --deep` tests whether the installation and the GPU are healthy'}
      - {cause: out-of-memory, weight: 52, says: "Another program, such as a game, may have taken the GPU's memory in the middle of the run", fix: 'close the games and other programs that `nvidia-smi` lists, or lower the batch size'}
  - signs: ['illegal (memory access|instruction) was encountered', 'CUDA_ERROR_(ILLEGAL_ADDRESS|ILLEGAL_INSTRUCTION|LAUNCH_FAILED)', 'cudaError(IllegalAddress|LaunchFailure)', 'unspecified launch failure', 'misaligned address']
    source: CUDA, the texts in libcudart
    sample: 'RuntimeError: CUDA error: an illegal memory access was encountered'
    causes:
      - {cause: crash, weight: 70, says: 'Some GPU code failed. That is usually a fault in the program or an extension: an index out of range, a tensor on another GPU or of over 2^31 elements', fix: '`CUDA_LAUNCH_BLOCKING=1` shows the line. Try a smaller batch and a newer build of that package, and in PyTorch `torch.cuda.set_device`. `envforge check {name} --deep` tests whether the installation and the GPU are healthy'}
      - {cause: wrong-library, weight: 52, says: 'CUDA or cuDNN may not be the release that the program was built with', fix: '<path>'}
  - signs: ['invalid configuration argument', 'too many resources requested for launch', 'CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES']
    source: CUDA, the texts in libcudart
    sample: 'RuntimeError: CUDA error: invalid configuration argument'
    causes: [{cause: crash, weight: 75, says: 'A kernel was started with no threads, or with more than the GPU allows', fix: 'check for an empty tensor, and lower the batch size or the threads per block'}]
  - signs: ['operation (not permitted when stream is capturing|failed due to a previous error during capture)']
    source: CUDA, the texts in libcudart
    sample: 'RuntimeError: CUDA error: operation not permitted when stream is capturing'
    causes: [{cause: crash, weight: 72, says: 'The program did something that a CUDA graph cannot record', fix: 'turn CUDA graphs off, as `--enforce-eager` does for vLLM, or keep `.item()` and copies to the CPU out of them'}]
  - signs: ['the launch timed out and was terminated', 'CUDA_ERROR_LAUNCH_TIMEOUT']
    source: CUDA, the texts in libcudart
    sample: 'CUDA error: the launch timed out and was terminated'
    causes: [{cause: timeout, weight: 80, says: 'A kernel ran too long. A GPU that drives a display stops such kernels', fix: 'lower the batch size, or choose another GPU with `{export CUDA_VISIBLE_DEVICES=1}`; on Windows, raise TdrDelay'}]
  - signs: ['DataLoader worker \(pid\S* [\d, ]+\) (is killed|exited unexpectedly)', 'Unexpected segmentation fault encountered in worker', 'Pin memory thread exited unexpectedly', 'ForkingPickler…BrokenPipeError: \[Errno 32\]']
    source: PyTorch, torch/utils/data/dataloader.py
    sample: 'RuntimeError: DataLoader worker (pid(s) 41, 42) exited unexpectedly'
    role: echo
    causes: [{cause: input-pipeline, weight: 70, says: 'A data worker died, usually because RAM or /dev/shm ran out', fix: '`num_workers=0` shows its error. Lower `num_workers`, or <shm>. On Windows, start training under `if __name__ == "__main__":`'}]
  - signs: ['Filling up shuffle buffer', 'Your input ran out of data', 'did not fully read the dataset being cached']
    source: Keras, epoch_iterator.py; TensorFlow
    sample: 'WARNING: Your input ran out of data; the epoch ends here'
    causes: [{cause: input-pipeline, severity: warning, weight: 40, says: 'The input pipeline is slow to start, or ends early', fix: '`envforge watch {name} -- python train.py` shows whether the GPU waits for it'}]
  - signs: ['Attempting to deserialize object on a CUDA device but torch\.cuda\.is_available\(\) is False']
    source: PyTorch
    sample: 'RuntimeError: Attempting to deserialize object on a CUDA device but torch.cuda.is_available() is False.'
    causes:
      - {cause: gpu-hidden, weight: 70, says: 'The checkpoint was saved on a GPU, and PyTorch sees none here', fix: 'to run on the CPU, pass `map_location="cpu"` to `torch.load`. If there is a GPU, `envforge doctor --python "$(which python)"` says why it is not seen'}
      - {cause: python-package, weight: 60, says: 'PyTorch may be a CPU-only build', fix: '<gpu_build>'}
  - signs: ['No GPU/TPU found, falling back to CPU', 'but torch\.cuda\.is_available\(\) is False', 'Unable to initialize backend ''(cuda|gpu)''', '(CUDA backend|Backend ''(cuda|gpu)'') failed to initialize', 'Torch is not able to use GPU', 'CUDA is not available\. Disabling', 'cuda\.is_available\(\)[`'')]* ?(always |still |is |returns? |returned |gives |outputs? |prints? |->|=+|:|#)* ?`?False', '(Is )?CUDA available: (False|No)', 'Num GPUs Available: 0', 'list_physical_devices\(.GPU.\)\)? ?(returns|gives|->|:)? ?(\[\]|an empty list)']
    source: JAX, xla_bridge.py; PyTorch, autocast_mode.py
    sample: 'WARNING: No GPU/TPU found, falling back to CPU.'
    role: fallback
    causes:
      - {cause: gpu-hidden, weight: 35, says: 'The framework saw no GPU, and this line does not say why', fix: '`envforge doctor --python "$(which python)"` says why. Check that `nvidia-smi` works there, and that the framework is its build for CUDA'}
      - {cause: python-package, weight: 30, only_if: '!built_with', says: 'The framework may be a CPU-only build', fix: '<gpu_build>'}
      - {cause: driver-too-old, weight: 28, says: 'The driver may be older than the build needs', fix: 'update the driver[[ to {needs_driver} or later]], or: <replan>'}
      - {cause: missing-library, weight: 26, says: 'The framework may not find its CUDA libraries', fix: '<inspect>'}
  - signs: ['INTERNAL ASSERT FAILED', 'RET_CHECK failure', '(xla|tensorflow)/\S+\] Check failed:']
    source: PyTorch; XLA
    sample: 'F external/xla/xla/service/gpu/model.cc:540] Check failed: a <= b'
    role: echo
    causes: [{cause: crash, weight: 55, says: 'An internal assertion of the framework failed. That is a bug in the framework, often triggered by an empty tensor or an unusual expression', fix: 'take another release of the framework, or write that expression in another way; check the shapes that reach it'}]
  - signs: ['Segmentation fault', 'Signal 11 \(SIGSEGV\)', 'Windows fatal exception: access violation', 'exit code -1073741819|exit code -1073740791', '(exit ?code|return ?code) ?[:=]? ?-11\b', 'free\(\): invalid pointer|double free or corruption', 'The [Kk]ernel (appears to have died|crashed)']
    source: Bash; Python; glibc
    sample: 'Segmentation fault (core dumped)'
    role: echo
    causes:
      - {cause: crash, weight: 52, says: 'Some compiled code crashed, but this line does not say which library it was in', fix: 'run it in a terminal with `python -X faulthandler`, which names the place. Then compile that extension again, take another release of it, or change the order of the imports'}
      - {cause: wrong-library, weight: 48, says: 'A library of another version may have been loaded', fix: '<path>. On Windows, cuDNN 8 also needs zlibwapi.dll'}
  - signs: ['CU(SOLVER|SPARSE|RAND|DNN|BLAS)_STATUS_(EXECUTION_FAILED|INVALID_VALUE|INTERNAL_ERROR|LAUNCH_FAILURE|INSUFFICIENT_RESOURCES|NOT_INITIALIZED|MAPPING_ERROR)', 'named symbol not found', 'CUDA (driver )?error: (invalid argument|invalid resource handle|invalid device context|internal error)', 'cuda runtime error \(1?1\) : invalid argument', 'CUDA_ERROR_INVALID_(VALUE|HANDLE|CONTEXT)', 'cudaErrorInvalid(Value|ResourceHandle)']
    source: CUDA, the texts in libcudart; the headers of its libraries
    sample: 'RuntimeError: CUDA error: invalid argument'
    role: echo
    causes:
      - {cause: crash, weight: 56, says: 'A CUDA call got an invalid argument: an empty or huge tensor, a NaN, or a tensor on another GPU', fix: 'check the inputs, and call `torch.cuda.set_device` first. `CUDA_LAUNCH_BLOCKING=1` or one run on the CPU shows the line'}
      - {cause: gpu-unsupported, weight: 50, says: 'The GPU may be newer than this CUDA, or than an extension', fix: 'take a build for a newer CUDA, and compile the extensions again: <replan>'}
      - {cause: wrong-library, weight: 46, says: 'A library of another CUDA release may have been loaded', fix: '<path>'}
