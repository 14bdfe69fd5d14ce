# Lines that alarm people and need nothing done, at whatever level they are logged.
rules:
  - signs: ['(If you (get|see|hit|encounter|run into)|In case of|To avoid) (an? |the )?["''`]?(CUDA |GPU )?(out.of.memory|OOM)']
    source: the hints that training scripts print
    sample: 'If you get CUDA out of memory, lower the batch size'
    causes: [{cause: harmless, says: 'This line is only a hint'}]
  - signs: ['Unable to register cu(DNN|FFT|BLAS|RAND) factory', 'computation placer already registered']
    source: TensorFlow 2.19, libtensorflow_cc and libtensorflow_framework
    sample: 'E0000 00:00:17.1 91 cuda_dnn.cc:8310] Unable to register cuDNN factory: one is there already'
    causes: [{cause: harmless, says: 'A plugin registers itself twice at import. It is logged as an error, and the GPU works all the same'}]
  - signs:
      - 'TF-TRT Warning'
      - 'Could not find TensorRT'
      - '<loading><optional>…<lost>'
      - '(<loading>)?<optional>(: <lost>)?'
    source: TensorFlow
    sample: 'W py_utils.cc:38] TF-TRT Warning: Could not find TensorRT'
    causes: [{cause: harmless, says: 'TensorRT is optional, and training does not use it'}]
  - signs: ['NUMA node read from SysFS had negative value', 'could not open file to read NUMA node', 'kernel may have been built without NUMA', 'Could not identify NUMA node']
    source: TensorFlow 2.19, libtensorflow_cc and libtensorflow_framework
    sample: 'I executor.cc:998] successful NUMA node read from SysFS had negative value (-1)'
    causes: [{cause: harmless, says: 'The kernel does not say which CPU is nearest to the GPU, as is usual on desktops and under WSL2'}]
  - signs: ['TensorFlow binary is optimized', 'Your CPU supports instructions that this TensorFlow', 'oneDNN custom operations are on']
    source: TensorFlow 2.19, libtensorflow_cc and libtensorflow_framework
    sample: 'I guard.cc:210] This TensorFlow binary is optimized to use the instructions of this CPU'
    causes: [{cause: harmless, says: 'This describes the CPU code, and does not affect the GPU'}]
  - signs: ['All log messages before absl::InitializeLog', 'None of the MLIR optimization passes', 'MLIR V1 optimization pass is not enabled', 'Ignore above cudart dlerror', 'disabling MLIR crash reproducer', 'Not creating XLA devices', 'Compiled cluster using XLA', '''\+ptx\d+'' is not a recognized feature', 'Skipping the delay kernel', 'ptxas warning : Registers are spilled', 'Trying algorithm eng\S+ for conv…is taking a while', 'slow_operation_alarm', '(layout|remapper|model_pruner) failed: INVALID_ARGUMENT']
    source: TensorFlow 2.19, libtensorflow_cc and libtensorflow_framework
    sample: 'WARNING: All log messages before absl::InitializeLog() is called go to STDERR'
    causes: [{cause: harmless, says: 'This is a routine message from the compiler or the logger'}]
  - signs: ['Plan failed with a cudnnException…CUDNN_STATUS_NOT_SUPPORTED', 'Applied workaround for CuDNN issue', 'Attempting to run cuBLAS, but there was no current CUDA context', 'TensorFloat-?32 (tensor cores|will be used)', 'Torch was not compiled with (flash|memory efficient) attention', 'Not enough SMs to use max_autotune_gemm', 'does not support bfloat16 compilation natively', 'CUDA device \(…\) that has Tensor Cores']
    source: PyTorch 2.6, libtorch_cuda; Lightning, accelerators/cuda.py
    sample: 'UserWarning: Plan failed with a cudnnException: finalize gave CUDNN_STATUS_NOT_SUPPORTED'
    causes: [{cause: harmless, says: 'A library chose another way to do the same work'}]
  - signs: ['/usr/lib/wsl/lib/libcuda\.so\.1 is not a symbolic link']
    source: glibc
    sample: 'ldconfig: /usr/lib/wsl/lib/libcuda.so.1 is not a symbolic link'
    causes: [{cause: harmless, says: "Windows supplies the driver's files without links, and they work all the same"}]
  - signs: ['Failed to initialize NumPy: No module named ''numpy''']
    source: PyTorch
    sample: "UserWarning: Failed to initialize NumPy: No module named 'numpy'"
    causes: [{cause: harmless, says: 'PyTorch trains without NumPy. To exchange arrays with it, install numpy'}]
  - signs: ['Unable to initialize backend ''(tpu|rocm|tpu_driver|plugin|metal)''([^\n]{0,80}libtpu\.so: <lost>)?', 'libtpu\.so: <lost>']
    source: JAX, xla_bridge.py
    sample: "INFO: Unable to initialize backend 'rocm': no such platform"
    causes: [{cause: harmless, says: 'JAX looked for another kind of accelerator'}]
  - signs: ['rendezvous is aborting with status: OUT_OF_RANGE', 'Executor start aborting \(this does not indicate an error']
    source: TensorFlow
    sample: 'W local_rendezvous.cc:404] Local rendezvous is aborting with status: OUT_OF_RANGE: End of sequence'
    causes: [{cause: harmless, says: 'A dataset has come to its end'}]
  - signs: ['ran out of memory trying to allocate…indicates that this is not a failure', 'Garbage collection: deallocate free memory regions']
    source: TensorFlow 2.19, libtensorflow_framework
    sample: 'Allocator ran out of memory trying to allocate 2GiB. The caller indicates that this is not a failure'
    causes: [{cause: harmless, says: 'There was no room for a faster algorithm, so a slower one is used. A smaller batch may run faster'}]
  - signs: ['NumbaPerformanceWarning: (Grid size|Host array used)']
    source: Numba
    sample: 'NumbaPerformanceWarning: Grid size 2 leaves most of the GPU idle'
    causes: [{cause: harmless, says: 'Numba remarks that this kernel could be faster. Its result is right'}]
  - signs: ['(NET|TUNER|PROFILER|ENV)/Plugin ?:[^\n]{0,200}libnccl-\w+\.so(: <lost>)?', '(NET|TUNER|PROFILER)/Plugin ?: (Failed to find|Could not find|No plugin found)', 'NCCL INFO (Failed to open libibverbs|NET/IB : No device found)', 'libibverbs: Warning: couldn.t (load driver|open config)([^\n]{0,100}<lost>)?']
    source: NCCL 2.21, libnccl
    sample: 'node1:7:7 [0] NCCL INFO NET/Plugin : Plugin load returned 2 : libnccl-net.so: cannot open shared object file'
    causes: [{cause: harmless, says: 'NCCL looked for an optional network plugin or for InfiniBand, and goes on with its own sockets'}]
  - signs: ['Setting OMP_NUM_THREADS environment variable', 'destroy_process_group\(\) was not called before program exit', 'process group has NOT been destroyed before', 'find_unused_parameters=True was specified in DDP constructor', 'Grad strides do not match bucket view strides', 'to perform barrier as devices used by this process are currently unknown', '(socket cannot be initialized to connect to|socket cannot be initialized on)[^\n]{0,80}errno: 97']
    source: PyTorch, torch/distributed/run.py and libtorch_cuda
    sample: 'W1203 run.py:793] Setting OMP_NUM_THREADS environment variable to 1 for each process'
    causes: [{cause: harmless, says: 'This is a routine notice of distributed PyTorch, and the job runs all the same'}]
  - signs: ['Some weights of \S+ were not initialized from', 'Some weights of the model checkpoint at…were not used', 'The current process just got forked, after parallelism', 'Special tokens have been added in the vocabulary', 'Setting `pad_token_id` to `eos_token_id`']
    source: Transformers, modeling_utils.py and tokenization_utils_base.py
    sample: 'Some weights of TinyClassifier were not initialized from the checkpoint'
    causes: [{cause: harmless, says: 'This is a routine notice of Transformers. A new head has no weights until it is trained'}]
  - signs: ['async_io requires the dev libaio', 'sparse_attn requires a torch version', 'Please specify the CUTLASS repo directory', 'df: \S*\.triton/autotune: No such file or directory']
    source: DeepSpeed
    sample: '[WARNING] async_io requires the dev libaio .so object, which is absent'
    causes: [{cause: harmless, says: 'DeepSpeed lists the optional operations that it could not build. That matters only to a job that uses them'}]
  - signs: ['A matching Triton is not available(…No module named ''triton'')?', 'Error caught was: No module named ''triton''', 'triton not found; flop counting will not work']
    source: xFormers, __init__.py
    sample: "A matching Triton is not available. Error caught was: No module named 'triton'"
    causes: [{cause: harmless, says: 'Triton is optional here, and has no official build for Windows. Other kernels are used'}]
  - signs: ['TORCH_CUDA_ARCH_LIST is not set', 'has a minor version mismatch with the version that was used to compile', 'There are no \S+ version bounds defined for CUDA version']
    source: PyTorch, torch/utils/cpp_extension.py
    sample: 'UserWarning: TORCH_CUDA_ARCH_LIST is not set, so the visible cards decide'
    causes: [{cause: harmless, says: 'This is a routine notice while an extension compiles. Only the major versions of CUDA must agree'}]
  - signs: ['Gradient overflow\. Skipping step', 'OVERFLOW! Rank \d+ Skipping step']
    source: Apex; DeepSpeed
    sample: 'Gradient overflow. Skipping step, and halving the loss scale'
    causes: [{cause: harmless, says: 'Mixed precision is finding its loss scale. It is a problem only if every step is skipped'}]
  - signs: ['Memcpy nodes are added to the graph', 'Some nodes were not assigned to the preferred execution providers', 'Your ONNX model has been generated with INT64 weights', 'CUDA lazy loading is not enabled', 'Some tactics do not have sufficient workspace memory']
    source: ONNX Runtime 1.20, onnxruntime_pybind11_state
    sample: '[W:onnxruntime] Some nodes were not assigned to the preferred execution providers'
    causes: [{cause: harmless, says: 'The inference engine remarks on speed. Its results are right'}]
  - signs: ['Couldn.t get ptxas version( string)?(…Couldn.t invoke \S*ptxas(\.exe)? --version)?', 'Relying on driver to perform ptx compilation', 'Falling back to the CUDA driver for PTX compilation']
    source: TensorFlow 2.19, libtensorflow_cc
    sample: "W asm_compiler.cc:111] Couldn't get ptxas version string"
    causes:
      - {cause: toolchain, severity: warning, weight: 30, says: 'ptxas was not found, so the driver compiles instead. That is harmless unless XLA is used', fix: 'to use XLA: `envforge create`, which installs ptxas with TensorFlow and JAX'}
      - {cause: harmless, says: 'If training goes on after the ptxas warning, nothing needs doing'}
  - signs: ['^…(?-i:WARN|Warning|INFO).*No module named ''?(?P<absent>[\w.]+)', 'No module named ''(?P<absent>[\w.]+)''\W+(Proceeding|Continuing|Falling back|Skipping)']
    source: Python
    sample: "WARNING: no fused optimiser (No module named 'apex'), so the plain one is used"
    causes: [{cause: python-package, severity: warning, weight: 35, says: 'The program goes on without the module {absent}', fix: 'nothing, unless a later error needs it'}]
  - signs: ['Using an engine plan file across different models of devices']
    source: TensorRT
    sample: '[TRT] [W] Using an engine plan file across different models of devices is not recommended'
    causes: [{cause: version-conflict, severity: warning, weight: 40, says: 'The engine file was built on another model of GPU, and may be slow or fail', fix: 'build it again on this machine'}]
