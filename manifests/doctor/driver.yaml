# The driver, and whether the process may see a GPU.
rules:
  - signs: ['CUDA_ERROR_STUB_LIBRARY', 'cudaErrorStubLibrary', 'CUDA driver is a stub library', 'stub version of nvml', 'always run with libnvidia-ml\.so that is installed', '<status>34\b']
    source: CUDA, the texts in libcudart
    sample: 'RuntimeError: Error 34: CUDA driver is a stub library'
    causes: [{cause: wrong-library, host: true, weight: 95, says: "The toolkit's stub was loaded in place of the driver", fix: 'take the `stubs` folder off the path: `export LD_LIBRARY_PATH=$(echo "$LD_LIBRARY_PATH" | tr : "\n" | grep -v stubs | paste -sd:)`'}]
  - signs:
      - 'Driver/library version mismatch(…NVML library version: (?P<libraries>\d+\.\d+))?'
      - 'NVML_?ERROR_LIB_?RM_?VERSION_?MISMATCH'
      - 'RM has detected an NVML/RM version mismatch'
      - 'kernel version (?P<module>[\d.]+) does not match DSO version (?P<libraries>\d+(\.\d+)+)'
      - 'API mismatch: the client has the version (?P<libraries>\d+(\.\d+)+)'
    source: NVML
    sample: 'Failed to initialize NVML: Driver/library version mismatch'
    causes: [{cause: driver-broken, weight: 95, says: "The driver's libraries[[ ({libraries})]] and its loaded kernel module[[ ({module})]] differ, as they do after an update", fix: '`sudo reboot`. If that changes nothing, the update is half done: `sudo apt-get install -f`, and keep one driver branch'}]
  - signs: ['(Error 803: )?system has unsupported display driver / cuda driver combination', 'CUDA_ERROR_SYSTEM_DRIVER_MISMATCH', 'cudaErrorSystemDriverMismatch', '<status>803\b']
    source: CUDA, the texts in libcudart
    sample: 'Error 803: system has unsupported display driver / cuda driver combination'
    causes:
      - {cause: driver-broken, weight: 90, says: 'libcuda and the kernel module come from different driver versions', fix: '`sudo reboot`, if the driver has been updated'}
      - {cause: wrong-library, weight: 75, likelier_with: container, says: "A forward-compatibility libcuda, as in a container's cuda/compat, hides the host's. It is older than the driver, or does not support that driver's branch", fix: '`ldconfig -p | grep libcuda` shows which is found; take cuda/compat off LD_LIBRARY_PATH, or put the folder of the host''s libcuda first. `envforge doctor` there names the folder'}
  - signs: ['(Error 804: )?forward compatibility was attempted on non supported HW', 'CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE', 'cudaErrorCompatNotSupportedOnDevice', '<status>804\b']
    source: CUDA, the texts in libcudart
    sample: 'Error 804: forward compatibility was attempted on non supported HW'
    causes:
      - {cause: driver-broken, weight: 85, says: 'libcuda is newer than the loaded kernel module, as it is after an update', fix: '`sudo reboot`'}
      - {cause: driver-too-old, weight: 80, likelier_with: container, says: "A container's CUDA is newer than the host's driver, and its forward-compatibility libcuda works only on data-centre GPUs", fix: 'update the host''s driver, or take an image for an older CUDA. Taking cuda/compat off the image''s library path also works if both are of one major CUDA'}
      - {cause: wrong-library, weight: 60, says: 'cuda/compat is on the library path', fix: '<path>'}
  - signs: ['(Error 802: )?system not yet initialized', 'CUDA_ERROR_SYSTEM_NOT_READY', 'cudaErrorSystemNotReady', '<status>802\b']
    source: CUDA, the texts in libcudart
    sample: 'Error 802: system not yet initialized'
    causes: [{cause: driver-broken, weight: 95, says: "The fabric manager is not running, or has a different version from the driver", fix: 'install the nvidia-fabricmanager of exactly the driver''s version, and run `sudo systemctl enable --now nvidia-fabricmanager`'}]
  - signs: ['couldn.t communicate with the NVIDIA driver', 'NVML_?ERROR_DRIVER_?NOT_?LOADED', 'NVML[^\n]{0,20}Driver Not Loaded', 'Module nvidia\w* not found in directory', 'could not insert ''nvidia', 'NVIDIA probe routine was not called', 'nvidia-smi:? (command )?not found', 'Command ''nvidia-smi'' not found', 'Bad return status for module build on kernel', 'Unable to load the (kernel module )?''nvidia(-drm|\.ko)', 'Nouveau kernel driver is currently in use']
    source: nvidia-smi; NVML; DKMS
    sample: "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."
    causes: [{cause: driver-broken, weight: 95, says: "NVIDIA's kernel module is not loaded. After a kernel update it may not have been built, or Secure Boot may refuse it", fix: 'install the kernel''s headers, then `sudo dkms autoinstall && sudo modprobe nvidia`; `mokutil --sb-state` shows Secure Boot, which needs the module''s key enrolled. Otherwise install a newer driver, with nouveau blacklisted'}]
  - signs: ['requires use of the NVIDIA open kernel modules', 'is not supported by (the|open) NVIDIA[^\n]{0,30}(driver release|nvidia\.ko)', 'supported through the NVIDIA \S+ Legacy drivers']
    source: NVIDIA/open-gpu-kernel-modules
    sample: 'NVRM: The GPU installed in this system requires use of the NVIDIA open kernel modules.'
    causes: [{cause: driver-broken, weight: 97, says: 'This kernel module does not support the GPU', fix: 'install the `-open` driver for Blackwell, and the proprietary one of branch 580 or earlier for GPUs before Turing'}]
  - signs: ['GPU has fallen off the bus', 'GPU is lost', 'Unable to determine the device handle for GPU', 'RmInitAdapter failed', 'No devices were found']
    source: NVIDIA; NVML, nvml.h
    sample: 'Unable to determine the device handle for GPU 0000:02:00.0: GPU is lost.'
    causes:
      - {cause: hardware, weight: 90, says: 'The driver has lost the GPU', fix: '`sudo dmesg | grep -i "xid\|nvrm"`, then reboot; if it comes back, check power and cooling'}
      - {cause: driver-broken, weight: 70, says: 'The driver cannot start this GPU', fix: 'Blackwell needs the open kernel module; otherwise try another driver branch'}
  - signs: ['uncorrectable (ECC|NVLink) error', '(ECC|NVLINK)_?UNCORRECTABLE', 'Invalid access of peer GPU memory over nvlink or a hardware error', '<status>(214|220|226)\b']
    source: CUDA, the texts in libcudart
    sample: 'RuntimeError: CUDA error: uncorrectable ECC error encountered'
    causes: [{cause: hardware, weight: 95, says: "The GPU reports a fault in its memory or in a link to another GPU", fix: '`nvidia-smi -q -d ECC,ROW_REMAPPER` and `nvidia-smi nvlink -e` show the counts. Reboot, then run `envforge check {name} --deep`'}]
  - signs: ['MPS client failed to connect', 'between the MPS server and the MPS client failed', 'MPS server is not ready', 'hardware resources required to (create MPS client|support device connections)', 'MPS client has been terminated', 'CUDA_?ERROR_?MPS_?[A-Z]\w+', '<status>(80[5-9]|810)\b']
    source: CUDA, the texts in libcudart
    sample: 'Error 805: MPS client failed to connect to the control daemon'
    causes: [{cause: driver-broken, weight: 95, says: 'The Multi-Process Service (MPS) is down, is full, or belongs to another user', fix: 'restart it with `echo quit | nvidia-cuda-mps-control`, and check CUDA_MPS_PIPE_DIRECTORY; its log is in /var/log/nvidia-mps'}]
  - signs: ['doesn.t have valid Grid license', 'CUDA_?ERROR_?DEVICE_?NOT_?LICENSED', '<status>102\b']
    source: CUDA, the texts in libcudart
    sample: "CUDA error: device doesn't have valid Grid license"
    causes: [{cause: driver-broken, weight: 95, says: 'This virtual GPU has no licence', fix: '`nvidia-smi -q | grep -i licen` shows its state; ask the administrator to renew the token, and to restart nvidia-gridd'}]
  - signs: ['PTX JIT compiler library not found', 'CUDA_?ERROR_?JIT_?COMPILER_?NOT_?FOUND', '<status>221\b']
    source: CUDA, the texts in libcudart
    sample: 'CUDA error: PTX JIT compiler library not found'
    causes: [{cause: driver-broken, weight: 90, says: "The driver's PTX compiler, libnvidia-ptxjitcompiler, is missing", fix: 'install the driver again; a container must be given that library too'}]
  - signs: ['OS call failed or operation not supported on this OS', 'CUDA_?ERROR_?OPERATING_?SYSTEM', '<status>304\b']
    source: CUDA, the texts in libcudart
    sample: 'Error 304: OS call failed or operation not supported on this OS'
    causes: [{cause: driver-broken, weight: 80, says: 'The system refused a call that the driver needs, as a sandbox or a low memory limit does', fix: 'check `ulimit -a`, and the security profile of the container'}]
  - signs: ['initialize NVML: (Unknown Error|Insufficient Permissions|GPU access blocked)']
    source: NVML
    sample: 'Failed to initialize NVML: Unknown Error'
    causes:
      - {cause: gpu-hidden, weight: 80, says: 'This process may not open the GPU. A container loses it when systemd reloads', fix: 'restart the container, and to prevent it set Docker''s `native.cgroupdriver=cgroupfs` or pass the /dev/nvidia* nodes with `--device`. Check `no-cgroups = false` in the container toolkit''s config.toml. Outside a container, `ls -l /dev/nvidia*` shows the group to join'}
      - {cause: driver-broken, weight: 70, says: 'The driver does not answer', fix: '<driver>'}
  - signs:
      - '(provided )?PTX was compiled with an unsupported toolchain'
      - 'CUDA_ERROR_UNSUPPORTED_PTX_VERSION'
      - 'cudaErrorUnsupportedPtxVersion'
      - '<status>222\b'
      - 'ptxas application ptx input…Unsupported \.version (?P<ptx>\d+\.\d); current version is'
    source: CUDA, the texts in libcudart
    sample: 'CUDA error: the provided PTX was compiled with an unsupported toolchain.'
    causes:
      - {cause: driver-too-old, weight: 90, says: 'The driver was given PTX[[ {ptx}]] from a newer toolkit than it knows', fix: 'update the driver[[ to {needs_driver}]], or: <replan><forward>'}
      - {cause: toolchain, weight: 60, says: 'An old ptxas was given PTX from a newer compiler', fix: '`which -a ptxas` shows which is found; <path>'}
  - signs: ['(ptxas (exited|returned)…)?Unsupported \.version (?P<ptx>\d+\.\d); current version is']
    source: ptxas
    sample: "ptxas /tmp/a, line 5; fatal : Unsupported .version 7.8; current version is '7.4'"
    causes:
      - {cause: toolchain, weight: 88, says: 'An old ptxas was given PTX {ptx}, from a newer compiler', fix: '`which -a ptxas` shows which is found. Put that of the framework''s own CUDA first on PATH, such as the one from `{conda cuda-nvcc}`'}
      - {cause: driver-too-old, weight: 60, says: 'The driver may be too old, since its own compiler prints the same error', fix: 'update the driver[[ to {needs_driver}]]'}
  - signs:
      - 'CUDA driver version is insufficient for CUDA runtime version'
      - 'cudaErrorInsufficientDriver'
      - '<status>35\b'
      - 'driver( version)? is too old'
      - '(requires|needs|minimum required) (a newer )?(NVIDIA |CUDA )?driver'
      - 'CUDA_ERROR_INSUFFICIENT_DRIVER'
      - 'NVIDIA driver on your system is too old( \(found version (?P<level>\d+)\))?'
      - 'cudaErrorCallRequiresNewerDriver'
      - 'API call is not supported in the installed CUDA driver'
      - 'unsatisfied condition: cuda>=(?P<cuda>\d+\.\d)'
    source: CUDA, the texts in libcudart; PyTorch 2.6, libc10_cuda
    sample: 'RuntimeError: The NVIDIA driver on your system is too old (found version 11040).'
    causes:
      - {cause: driver-too-old, weight: 90, says: 'The driver[[, which supports CUDA up to {level},]] is too old for this build[[ on CUDA {cuda}]]', fix: 'update the driver[[ to {needs_driver}]], or take a build or an image for an older CUDA: <replan><forward>'}
      - {cause: driver-broken, weight: 50, says: 'There may be no driver at all, since CUDA prints the same error then', fix: '<driver>'}
  - signs: ['driver.s CUDA version is (?P<level>\d+\.\d) which is older than the (ptxas CUDA|PTX compiler) version']
    source: XLA
    sample: "The NVIDIA driver's CUDA version is 12.2 which is older than the ptxas CUDA version (12.6)."
    causes: [{cause: driver-too-old, severity: warning, weight: 30, says: 'The driver supports CUDA up to {level}, so XLA compiles on one thread. Only start-up is slower', fix: 'update the driver, or leave it'}]
  - signs: ['libcudnn\w*\.so\.\d+…libcuda\.so: <lost>']
    source: glibc
    sample: 'Could not load library libcudnn_cnn_infer.so.8. Error: libcuda.so: cannot open shared object file'
    causes: [{cause: missing-library, weight: 90, says: 'cuDNN is there, but cannot find libcuda.so, as happens under WSL2', fix: '`export LD_LIBRARY_PATH=/usr/lib/wsl/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}`; envforge''s environments do that themselves'}]
  - signs: ['(ImportError|OSError|RuntimeError|CudaSupportError)[^\n]{0,80}<driver>: <lost>', 'error while loading shared libraries: <driver>: <lost>', 'RuntimeError: Found no NVIDIA driver', 'CUDA driver library cannot be found']
    source: PyTorch 2.6; Numba, cuda/device_init.py
    sample: 'RuntimeError: Found no NVIDIA driver on your system.'
    causes: &no-driver
      - {cause: driver-broken, weight: 68, says: "NVIDIA's driver is not installed or not loaded. Only the driver supplies libcuda: no toolkit or environment does", fix: '<driver>. In a container, <pass>. With no NVIDIA GPU, run the program on the CPU'}
      - {cause: gpu-hidden, weight: 66, likelier_with: container, says: 'The driver cannot be reached from here: a container or a job was not given the GPU', fix: '<pass>'}
      - {cause: missing-library, weight: 40, likelier_with: system=wsl2, says: "The driver's folder is not on the library path", fix: '`ldconfig -p | grep libcuda`; under WSL2 add /usr/lib/wsl/lib to LD_LIBRARY_PATH'}
  - signs:
      - '<loading><driver>(…<lost>)?'
      - '<driver>: <lost>'
      - 'Could not find cuda drivers on your machine'
      - 'kernel driver does not appear to be running'
      - 'Found no NVIDIA driver'
      - 'NVML Shared Library Not Found'
      - '<init>…(UNKNOWN ERROR \((303|-1)\)|Unknown CUDA error 303)'
      - 'Can.t initialize NVML'
      - 'Unable to load cuPTI'  # JAX's first call that needs the driver
    source: TensorFlow 2.19, libtensorflow_cc and libtensorflow_framework
    sample: 'I cudart_stub.cc:32] Could not find cuda drivers on your machine'
    role: fallback
    causes: *no-driver
  - signs: ['failed call to cuInit…CUDA_ERROR_NO_DEVICE(: no CUDA-capable device is detected)?', 'cuInit\(0\) failed: CUDA_ERROR_NO_DEVICE', 'CUDA_VISIBLE_DEVICES is set to (an empty string|-1)']
    source: XLA
    sample: 'E cuda_driver.cc:271] failed call to cuInit: CUDA_ERROR_NO_DEVICE'
    role: fallback
    causes: &no-device
      - {cause: gpu-hidden, weight: 80, says: 'This process cannot see any GPU', fix: '`echo "$CUDA_VISIBLE_DEVICES"`, and look for it in the script: empty, -1 or the number of a GPU that is not there hides every GPU, so remove it. In a container or a job, <pass>. Under WSL2, `export LD_LIBRARY_PATH=/usr/lib/wsl/lib`, since a Linux libcuda hides that of Windows'}
      - {cause: driver-broken, weight: 55, says: 'The driver is not managing the GPU', fix: '<driver>'}
      - {cause: driver-too-old, weight: 40, says: 'The driver may be older than the build needs', fix: 'update the driver[[ to {needs_driver}]], or: <replan>'}
  - signs: ['CUDA_ERROR_NO_DEVICE', 'cudaErrorNoDevice', 'no CUDA-capable device is detected', 'No CUDA GPUs are available', 'No visible GPU devices', '<status>100\b', 'No supported gpu backend found', 'CUDAAccelerator` can not run on your system']
    source: CUDA, the texts in libcudart; PyTorch 2.6, libc10_cuda
    sample: 'RuntimeError: No CUDA GPUs are available'
    role: echo
    causes: *no-device
  - signs: ['invalid device ordinal', 'CUDA_ERROR_INVALID_DEVICE\b', 'cudaErrorInvalidDevice\b', 'Invalid device id', 'device >= 0 && device < num_gpus', 'Attempting to deserialize object on CUDA device \d+ but torch\.cuda\.device_count\(\) is', 'You requested gpus?: \[…But your machine only has', 'Invalid CUDA ''(--)?device[= ][\d,]+'' requested']
    source: CUDA, the texts in libcudart; PyTorch
    sample: 'RuntimeError: CUDA error: invalid device ordinal'
    causes: [{cause: gpu-hidden, weight: 80, says: 'The program asks for a GPU beyond those that it can see. The visible ones are numbered from 0', fix: 'compare `nvidia-smi -L` with `echo "$CUDA_VISIBLE_DEVICES"`, and ask only for those: a lower device number, fewer processes per node, or `map_location` for a checkpoint. Set that variable before the framework is imported'}]
  - signs: ['devices?(\(s\))? (is/)?are busy or unavailable', 'CUDA_ERROR_DEVICE_UNAVAILABLE', 'cudaErrorDevicesUnavailable', '<status>46\b']
    source: CUDA, the texts in libcudart
    sample: 'CUDA error: CUDA-capable device(s) is/are busy or unavailable'
    causes:
      - {cause: gpu-hidden, weight: 75, says: 'The GPU is in exclusive mode, and another process has it', fix: '`nvidia-smi -q -d COMPUTE,PIDS` shows both. Stop that process or choose another GPU; `sudo nvidia-smi -c DEFAULT` lets several share it'}
      - {cause: out-of-memory, weight: 60, says: 'The GPU has no room for another process', fix: '<holders>'}
      - {cause: driver-broken, weight: 50, says: 'The driver is in a bad state, as after a suspend', fix: '`sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm`'}
  - signs: ['\[222\] Call to \w+ results in UNKNOWN_CUDA_ERROR', 'Call to cuLink\w+ results in UNKNOWN_CUDA_ERROR']
    source: Numba
    sample: 'CudaAPIError: [222] Call to cuLinkAddData results in UNKNOWN_CUDA_ERROR'
    causes: [{cause: driver-too-old, weight: 80, says: 'The driver could not link code from a newer toolkit', fix: 'update the driver, or: <replan><forward>'}]
  - signs: ['UNKNOWN_CUDA_ERROR', '<init>…UNKNOWN ERROR \(\d+\)']
    source: Numba, cuda/cudadrv/driver.py; XLA
    sample: 'failed call to cuInit: UNKNOWN ERROR (77)'
    causes:
      - {cause: wrong-library, weight: 75, says: "The program does not know this error code. It usually comes from the toolkit's stub libcuda, which is only for linking", fix: 'take every `stubs` folder off LD_LIBRARY_PATH'}
      - {cause: driver-broken, weight: 65, says: 'The driver did not start', fix: '<driver>'}
  - signs: ['CUDA_ERROR_UNKNOWN', 'CUDA unknown error', 'cudaErrorUnknown', 'CUDA error: unknown error', '(cuda runtime error \(30\)|error=30) ?: unknown error', 'CUDA driver initialization failed', '<status>999\b']
    source: CUDA, the texts in libcudart; PyTorch 2.6, libc10_cuda
    sample: 'UserWarning: CUDA initialization: CUDA unknown error'
    causes: [{cause: driver-broken, weight: 80, says: 'The driver is in a bad state, as it often is after a suspend, or nvidia_uvm is not loaded', fix: 'stop the GPU programs, then `sudo rmmod nvidia_uvm; sudo modprobe nvidia_uvm`, or reboot. If it comes back, update the driver and the framework'}]
  - signs: ['CUDA error: operation not supported', 'cudaErrorNotSupported', 'CUDA_ERROR_NOT_SUPPORTED', '<status>801\b']
    source: CUDA; Comfy-Org/ComfyUI#1845
    sample: 'RuntimeError: CUDA error: operation not supported'
    causes: [{cause: gpu-unsupported, weight: 72, escapes_audit: true, says: 'This GPU or its driver mode lacks a feature. A virtual GPU or an old card has no cudaMallocAsync, and Windows cannot share GPU tensors between processes', fix: 'unset PYTORCH_CUDA_ALLOC_CONF (in ComfyUI, pass --disable-cuda-malloc), and keep GPU tensors out of data workers'}]
  - signs: ['CUPTI_ERROR_INSUFFICIENT_PRIVILEGES', 'ERR_NVGPUCTRPERM']
    source: CUPTI
    sample: 'cupti_tracer.cc:1415] Subscribe gave CUPTI_ERROR_INSUFFICIENT_PRIVILEGES'
    causes: [{cause: gpu-hidden, severity: warning, weight: 40, says: 'Only root may profile the GPU. Training is not affected', fix: 'turn the profiler off, or set `options nvidia NVreg_RestrictProfilingToAdminUsers=0` and reboot'}]
  - signs: ['Cannot re-initialize CUDA in forked subprocess', 'CUDA error: initialization error', 'CUDA_ERROR_NOT_INITIALIZED', 'cudaErrorInitializationError']
    source: PyTorch, torch/cuda/__init__.py
    sample: 'RuntimeError: Cannot re-initialize CUDA in forked subprocess.'
    causes:
      - {cause: crash, weight: 70, says: 'CUDA was used in a forked child of a process that had started it. The installation is not at fault', fix: 'call `multiprocessing.set_start_method("spawn")`, or start no CUDA before the fork. Keep GPU tensors out of data workers, or set `num_workers=0`; for vLLM, `export VLLM_WORKER_MULTIPROC_METHOD=spawn`'}
      - {cause: driver-broken, weight: 45, says: 'The driver did not start', fix: '<driver>'}
