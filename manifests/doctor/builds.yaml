# Compiling extensions and kernels, at installation or at run time.
rules:
  - signs: ['libdevice not found', 'Can.t find libdevice directory', 'libdevice is required by this HLO module', '(Missing|Could not find|cannot find) libdevice', 'No such file[^\n]{0,80}libdevice\.\d+\.bc']
    source: TensorFlow 2.19, libtensorflow_cc and libtensorflow_framework
    sample: 'InternalError: libdevice not found at ./libdevice.10.bc'
    causes: [{cause: toolchain, weight: 85, says: 'XLA cannot find libdevice, which it looks for under nvvm/libdevice', fix: '[[`envforge verify {env} --repair`||install it with `{conda cuda-nvcc}`, and `export XLA_FLAGS=--xla_gpu_cuda_data_dir=DIR`, where DIR/nvvm/libdevice/libdevice.10.bc exists]]'}]
  - signs:
      - 'Invoking ptxas with version (?P<ptxas>\d+(\.\d+)+)'
      - 'You are using ptxas (?P<ptxas>\d+(\.(\d+|x))+)'
      - 'ptxas (?P<ptxas>\d+(\.\d+)+) has a bug'
      - '(Failed to launch|Couldn.t invoke|Couldn.t find( a suitable version of)?|Can(no|.)t find) (ptxas|nvlink)'
      - '(ptxas|nvlink)(\.exe)?''?:? (command )?not found'
      - 'ptxas( exited with non-zero| returned an error| too old| fatal)'
      - 'No PTX compilation provider is available'
    source: TensorFlow 2.19, libtensorflow_cc
    sample: "NOT_FOUND: Couldn't find a suitable version of ptxas."
    causes: [{cause: toolchain, weight: 80, says: "ptxas[[ {ptxas}]] is missing, or is not the stack's own", fix: '`which -a ptxas` shows which is found; [[`envforge run {env} -- python` puts the right one first||install the one of the framework''s CUDA with `{conda cuda-nvcc}` or `{install nvidia-cuda-nvcc-cu12}`, and put it first on PATH]]'}]
  - signs: ['Python\.h''?"?:? (No such file or directory|file not found)', 'Cannot open include file: ''Python\.h', 'cannot open (input )?file ''python3\d+\.lib']
    source: Triton
    sample: 'main.c:5:10: fatal error: Python.h: No such file or directory'
    causes: [{cause: toolchain, weight: 95, says: 'Python''s own headers are missing. Triton and extensions compile against them', fix: 'install them for this Python version: `sudo apt install python3.X-dev`, or python3-devel. The Pythons of conda, uv and envforge have them'}]
  - signs: ['unsupported (GNU|clang) version', 'installed version of \S+ \([\d.]+\) is greater than the maximum required version by CUDA', 'parameter packs not expanded with', 'identifier "(_Float(32|64|128)x?|__builtin_ia32_\w+)" is undefined', 'exception specification is incompatible with that of previous function "(cospi|sinpi|rsqrt)']
    source: CUDA; NVIDIA/nccl#102
    sample: '#error -- unsupported GNU version! gcc versions later than 11 are not supported!'
    causes: [{cause: toolchain, weight: 92, says: 'The host compiler, or its headers, are too new for this nvcc', fix: '[[add `toolchain: true` to the manifest of {env}, which installs a pair that fits||install an older GCC, such as `sudo apt install g++-10`, and `export CC=gcc-10 CXX=g++-10 CUDAHOSTCXX=g++-10 NVCC_PREPEND_FLAGS="-ccbin g++-10"`; or take a newer CUDA toolkit]]'}]
  - signs: ['unsupported Microsoft Visual Studio version', 'STL1002: Unexpected compiler version', 'No CUDA toolset found']
    source: CUDA, crt/host_config.h; Microsoft STL; CMake
    sample: 'fatal error C1189: #error: -- unsupported Microsoft Visual Studio version!'
    causes: [{cause: toolchain, weight: 92, says: 'This Visual Studio and this CUDA toolkit do not go together, or CUDA was installed first', fix: 'install CUDA 12.4 or later after Visual Studio, with its Visual Studio integration; or choose an older MSVC toolset. `-allow-unsupported-compiler` skips nvcc''s test'}]
  - signs: ['Microsoft Visual C\+\+ [\d.]+ (or greater )?is required', 'Cannot find compiler ''cl\.exe''', 'Error checking compiler version for cl', 'Command ''\[''where'', ''cl''\]''', 'Compiler: cl is not found', 'Unable to find vcvarsall\.bat', '''cl(\.exe)?'' is not recognized as an internal']
    source: setuptools; PyTorch
    sample: 'error: Microsoft Visual C++ 14.0 or greater is required.'
    causes: [{cause: toolchain, weight: 90, says: 'Microsoft''s C++ compiler, cl.exe, is not installed or not on PATH', fix: 'install the Visual Studio Build Tools with "Desktop development with C++", and build in their x64 Native Tools prompt; or take a ready-made wheel'}]
  - signs: ['too old version of GCC', 'compatible compiler is required to use (PyTorch|ATen)', 'You need C\+\+1\d to compile PyTorch', 'unrecognized command.line option ''-std=(c|gnu)\+\+\d\d', 'Value ''c\+\+\d\d'' is not defined for option ''std', 'is less than the minimum required version by CUDA', 'stdatomic\.h: No such file']
    source: PyTorch, c10/util/C++17.h and ATen/ATen.h
    sample: 'C++17.h:16:2: error: #error "You are building with a too old version of GCC."'
    causes: [{cause: toolchain, weight: 92, says: 'The compiler is too old, or the build asks for an older C++ standard than the framework needs', fix: 'use GCC 9 or later (`module load gcc`, or `{conda gxx_linux-64=11}`) and set CC and CXX. In an old setup.py, change `-std=c++14` to `-std=c++17`'}]
  - signs: ['(THC?/TH\w*\.(h|cuh))''?: No such file or directory', '"?''?(AT_CHECK|THCudaCheck|THCState\w*|THCCeilDiv)"?''? (is undefined|was not declared)', 'cannot convert ''const at::DeprecatedTypeProperties'' to ''c10::ScalarType', 'conversion function from "const at::DeprecatedTypeProperties"', 'torch\.utils\.ffi is deprecated', 'Legacy autograd function with non-static forward method']
    source: MCG-NJU/BasicTAD#9
    sample: 'roi.cu:5:10: fatal error: THC/THC.h: No such file or directory'
    causes: [{cause: python-package, weight: 92, says: 'This extension was written for an older PyTorch, and uses parts that have been removed (THC went in 1.11)', fix: 'install the PyTorch of the project''s time; `envforge import` finds it. Or port the code: drop the THC headers, and use TORCH_CHECK, C10_CUDA_CHECK and `.scalar_type()`'}]
  - signs: ['(torch/extension|torch/torch|ATen/ATen)\.h''?: No such file or directory', 'Getting requirements to build (wheel|editable)…No module named ''torch''', '(pip-build-env|build_meta|builds-v0)…No module named ''torch''']
    source: pip; ninja-build/ninja#1657
    sample: 'op.cpp:1:10: fatal error: torch/extension.h: No such file or directory'
    causes: [{cause: toolchain, weight: 90, says: 'The build does not see PyTorch. pip builds in an empty environment of its own', fix: 'install torch, setuptools and wheel first, and then the extension with `pip install --no-build-isolation`'}]
  - signs: ['CUDA_HOME (environment variable is not set|does not exist)', 'nvcc(\.exe)?<absent>', ' \d+: nvcc: ', 'nvcc(\.exe)?'' failed: No such file', 'No such file or directory: ''[^'']*nvcc''', 'nvcc was not found', 'No CMAKE_CUDA_COMPILER could be found', '(Failed to|Cannot|Could not) find (the )?(CUDA compiler|nvcc)', 'Could NOT find CUDA(Toolkit)?\b', 'CUDA_TOOLKIT_ROOT_DIR not found', 'CUDA Toolkit not found', 'The nvcc binary could not be located', 'NvvmSupportError|libNVVM cannot be found', 'Detecting CUDA compiler ABI info - failed|Failed to detect a default CUDA architecture']
    source: PyTorch, torch/utils/cpp_extension.py; CMake, FindCUDA.cmake
    sample: 'OSError: CUDA_HOME environment variable is not set.'
    causes: [{cause: toolchain, weight: 88, says: 'The build finds no working nvcc. A framework''s wheels bring CUDA''s libraries, but not its compiler', fix: '<toolkit>'}]
  - signs: ['(?P<header>(cuda\w*|cudnn\w*|cublas\w*|cusparse|cusolverDn|curand\w*|nccl|nvrtc|nv/target|crt/host_\w+|thrust/\w+|cub/\w+)(\.h|\.cuh)?)''?"?: No such file or directory', 'cannot open source file "(?P<header>(cuda|thrust|cub|vector_types|crt)[\w/.]*)"', 'cannot find -l(?P<header>cu\w+|nv\w+|nccl)', 'Cannot open include file: ''(?P<header>cu\w+\.h)']
    source: GCC; GNU ld; lava-nc/lava-dl#14
    sample: 'op.cu:3:10: fatal error: cusparse.h: No such file or directory'
    causes: [{cause: toolchain, weight: 88, says: 'The build does not find {header}. The toolkit''s development files are missing, or are not where it looks', fix: '<toolkit>. In conda, add its `targets/x86_64-linux/include` to CPATH and its `lib` to LIBRARY_PATH. cuDNN and NCCL are packages of their own'}]
  - signs: ['(Failed to|Cannot|Could not) find (a |the )?(C |C\+\+ |host )?compiler', 'No working C\+\+ compiler found', '(error trying to exec|cannot execute) ''cc1plus''', '(command|execute) ''[\w/-]*(gcc|g\+\+|c\+\+|cc)''( failed)?: No such file', 'No CMAKE_C(XX)?_COMPILER could be found', 'Command ''\[''which'', ''[cg]\+\+''\]''', '(^|\W)(gcc|g\+\+|c\+\+)<absent>', '(stdlib|stdio|crypt|limits)\.h: No such file or directory']
    source: Triton; PyTorch, torch/_inductor/exc.py
    sample: 'RuntimeError: Failed to find C compiler. Please specify via CC environment variable.'
    causes: [{cause: toolchain, weight: 88, says: 'There is no C or C++ compiler, or its headers are missing. Triton and `torch.compile` need one at run time', fix: 'install one: `sudo apt install build-essential`, or `{conda gxx_linux-64}` and set CC and CXX. nvcc needs a g++ of the same version as gcc'}]
  - signs: ['Ninja is required', 'No such file or directory: ''ninja''']
    source: PyTorch, torch/utils/cpp_extension.py
    sample: 'RuntimeError: Ninja is required to load C++ extensions'
    causes: [{cause: toolchain, weight: 90, says: 'The build tool ninja is not on PATH', fix: 'run `{install ninja}`, and activate the environment so that its `bin` is on PATH'}]
  - signs: ['arch_list\[-1\] \+= ''\+PTX''']  # the line of source that fails, with an IndexError
    source: PyTorch, torch/utils/cpp_extension.py
    sample: "arch_list[-1] += '+PTX'"
    causes: [{cause: toolchain, weight: 70, says: 'The build sees no GPU, as in `docker build` or on a login node, so it does not know what to compile for', fix: 'name the GPUs: `{export TORCH_CUDA_ARCH_LIST=8.0;8.6+PTX FORCE_CUDA=1}`. If this machine has a GPU, check that `torch.cuda.is_available()`'}]
  - signs: ['No CUDA runtime is found, using CUDA_HOME']
    source: PyTorch, torch/utils/cpp_extension.py
    sample: "No CUDA runtime is found, using CUDA_HOME='/usr/local/cuda'"
    causes: [{cause: toolchain, severity: warning, weight: 50, says: 'PyTorch sees no GPU, so an extension that is compiled now may get no GPU part', fix: 'nothing, for a run on the CPU. To build for a GPU, `{export TORCH_CUDA_ARCH_LIST=8.0;8.6+PTX FORCE_CUDA=1}`'}]
  - signs: ['no instance of overloaded function "atomicAdd"', 'identifier "(__nv_bfloat16\w*|__hfma2?|__h\w+2|__nv_fp8\w+|CUDA_R_8F\w+)" is undefined', 'CUDA kernels? requires? (CUDA|sm_?\d+)', 'is only supported on CUDA 1\d\.\d and above']
    source: CUDA; Dao-AILab/flash-attention
    sample: 'k.cu(40): error: no instance of overloaded function "atomicAdd" matches the argument list'
    causes: [{cause: toolchain, weight: 82, says: 'The code uses something that this nvcc, or the oldest GPU that it compiles for, does not have', fix: 'set TORCH_CUDA_ARCH_LIST to your own GPU alone, and check that `nvcc --version` is as new as the project asks'}]
  - signs: ['nvcc fatal', 'NVRTC_ERROR_COMPILATION', 'Error building extension', 'Error compiling objects for extension', 'command ''[^'']*(nvcc|gcc|g\+\+|cl)(\.exe)?'' failed with exit', 'Command ''\[''([^'']*/)?(ninja|gcc|g\+\+)'',…returned non-zero exit status', 'CppCompileError|CUDACompileError']
    source: PyTorch, torch/utils/cpp_extension.py
    sample: 'RuntimeError: Error compiling objects for extension'
    role: echo
    causes: [{cause: toolchain, weight: 62, says: 'A compiler failed. Its own message is the first line above with `error:`; usually nvcc, the host compiler and the framework do not go together', fix: '<toolkit>. Use a GCC that this nvcc accepts, and the framework version that the project names'}]
  - signs: ['^…\.(?:c|cc|cpp|cu|cuh|h|hpp)(?::\d+:\d+|\(\d+\)): (?:fatal )?error\b']
    source: GCC; nvcc
    sample: 'op.cu(12): error: identifier "tile" is undefined'
    role: echo
    causes: [{cause: toolchain, weight: 55, says: 'The code does not compile. It is often written for other versions of the framework, CUDA or another library than the installed ones', fix: 'install the versions that the project names, or correct the line that the compiler shows'}]
