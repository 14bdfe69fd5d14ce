# A library is not found.
rules:
  - signs: ['<loading>zlibwapi\.dll']
    source: cuDNN 8
    sample: 'Could not locate zlibwapi.dll. Please make sure it is in your library path!'
    causes: [{cause: missing-library, weight: 92, says: 'cuDNN 8 for Windows needs zlib''s zlibwapi.dll', fix: 'put a 64-bit zlibwapi.dll in a folder on PATH, such as CUDA''s `bin`'}]
  - signs: ['<loading><cudnn>(…<lost>)?', '<cudnn>: <lost>', 'Cannot load symbol cudnn\w+', 'CUDNN_STATUS_(NOT_SUPPORTED_)?SUBLIBRARY_(LOADING_FAILED|UNAVAILABLE)', 'Unable to load cuDNN', 'Exception thrown at \S+ \(<cudnn>\)']
    source: glibc; the cuDNN loader
    sample: 'Could not load library libcudnn_ops_infer.so.8. Error: libcudnn_ops_infer.so.8: cannot open shared object file'
    packages: [cudnn]
    causes: [{cause: missing-library, weight: 85, says: 'cuDNN[[ {cudnn}]] cannot be loaded[[: {library}]]. Either the file is not on the library path, or a library that it needs is missing, such as zlib, NVRTC, or libcuda.so under WSL2', fix: '[[`envforge verify {env} --repair`||install that major version of cuDNN, since another one cannot replace it. From cuDNN 8 on, pip has it: `{install nvidia-cudnn-cu12[[=={cudnn}.*]]}` (cu11 for CUDA 11). Put its folder on [[the {windows} PATH, where cuDNN 8 may also need zlibwapi.dll||LD_LIBRARY_PATH]]. PyTorch brings cuDNN 8 up to 2.3 and 9 from 2.4; CTranslate2 needs 8 up to 4.4 and 9 from 4.5]]'}]
  - signs: ['<loading><toolkit>(…<lost>)?', '<toolkit>: <lost>', 'failed to open <toolkit>']
    source: glibc
    sample: 'ImportError: libcudart.so.11.0: cannot open shared object file'
    causes: [{cause: missing-library, weight: 86, says: '{library} is not on the library path. It is part of CUDA {cuda}, and another major release cannot replace it', fix: '[[`envforge verify {env} --repair`||install CUDA {cuda} (a manifest with `cuda: {cuda}` does), and put its `lib64` on LD_LIBRARY_PATH, or its `bin` on PATH on Windows. Or install the package''s build for the CUDA that you have[[. {built_with}]]]]'}]
  - signs: ['\[WinError (126|1114)\]…Error loading "[^"]*?(?P<library>(fbgemm|c10|asmjit|shm|torch_python)\.dll)" or one of its dependencies', 'Microsoft Visual C\+\+ Redistributable is not installed', '<loading>(the DLL\(s\) '')?(msvcp140\w*|vcruntime140\w*|libomp140[\w.]*)\.dll', 'DLL\) initialization routine failed']
    source: PyTorch, torch/__init__.py; pytorch/pytorch#131662
    sample: 'OSError: [WinError 126] Not found. Error loading "C:\v\torch\lib\fbgemm.dll" or one of its dependencies.'
    causes: [{cause: missing-library, weight: 88, says: 'A runtime DLL of Microsoft''s is missing or too old. PyTorch 2.4.0 also needs libomp140.x86_64.dll, by mistake', fix: 'install the newest Visual C++ Redistributable for x64, and any PyTorch but 2.4.0. Import the framework before Qt'}]
  - signs: ['(?P<library>lib(GL|EGL|gthread-2\.0|glib-2\.0|SM|Xrender|Xext|xcb)\.so\.\d): <lost>']
    source: opencv-python
    sample: 'ImportError: libGL.so.1: cannot open shared object file'
    causes: [{cause: missing-library, weight: 88, says: '{library} belongs to the desktop, which servers and containers lack. OpenCV usually asks for it', fix: 'run `{replace opencv-python opencv-python-headless}`, or `sudo apt install libgl1 libglib2.0-0`'}]
  - signs: ['Could not load libtorchcodec', '(?P<library>libav(util|codec|format|device|filter)\.so\.\d+): <lost>', 'No such file or directory: ''ff(mpeg|probe)''', 'Couldn.t find appropriate backend to handle uri']
    source: torchaudio, _backend/utils.py; torchcodec
    sample: "FileNotFoundError: [Errno 2] No such file or directory: 'ffmpeg'"
    packages: [torchcodec]
    causes: [{cause: missing-library, weight: 86, says: 'FFmpeg is missing, or is of a version that the package cannot use', fix: 'run `{conda ffmpeg<8}` or `sudo apt install ffmpeg`. torchcodec must also be the release for this PyTorch'}]
  - signs: ['<loading><library>(…<lost>)?', '<library>: <lost>', '<library>[''"]? (=> |is |was )?not found', '(?P<library>lib\w+\.so)\S* not found in the system path', 'Unable to load (?P<library>cu(SPARSE|SOLVER|BLAS|FFT))', 'The (?P<library>cu[A-Za-z]+) library was not found', '(?P<library>CUDA runtime|cu[A-Za-z]+) library not found', '<dll>']
    source: glibc; PyTorch, torch/__init__.py
    sample: 'ImportError: libcusparseLt.so.0: cannot open shared object file'
    causes: [{cause: missing-library, weight: 80, says: 'A library[[, {library},]] is not on the library path, or something that it needs is not', fix: '[[`envforge verify {env} --repair`||install the package that has it, in the version that its name ends with, and put its folder on LD_LIBRARY_PATH, or on PATH on Windows. If it belongs to the framework, install that again with its dependencies. <inspect>]]'}]
  - signs: ['DLL load failed', '\[WinError 126\]', 'Could not find module ''[^'']*\.(dll|pyd)'' \(or one of its dependencies\)']
    source: Python
    sample: 'ImportError: DLL load failed while importing _core: The specified module could not be found.'
    role: echo
    causes:
      - {cause: missing-library, weight: 75, says: 'A DLL that the module needs is missing, and Windows does not say which', fix: 'install the newest Visual C++ Redistributable for x64, and the very CUDA and cuDNN that the package was built for, on PATH. <dlls>. An extension must be the build for the installed torch, and be imported after it'}
      - {cause: python-package, weight: 65, says: 'An extension was built for another version of the framework', fix: '<rebuild>'}
  - signs: ['nvrtc: error: failed to load builtins', 'NVRTC_ERROR_BUILTIN_OPERATION_FAILURE']
    source: NVRTC
    sample: 'CompileException: nvrtc: error: failed to load builtins'
    causes: [{cause: missing-library, weight: 82, says: 'NVRTC cannot find the libnvrtc-builtins of its own release', fix: '[[`envforge verify {env} --repair`||put the folder of that libnvrtc on LD_LIBRARY_PATH]]'}]
  - signs: ['Cannot dlopen some GPU libraries', 'Skipping registering GPU devices', 'cudaGetErrorString symbol not found']
    source: TensorFlow 2.19, libtensorflow_framework
    sample: 'W gpu_device.cc:2251] Cannot dlopen some GPU libraries.'
    role: fallback
    causes: [{cause: missing-library, weight: 65, says: 'TensorFlow could not open one of its CUDA libraries, and so uses the CPU. A `module load` may have reset LD_LIBRARY_PATH', fix: 'install the CUDA and cuDNN of this release, as `{install tensorflow[and-cuda]}` does, and put them on LD_LIBRARY_PATH. `envforge doctor --python "$(which python)"` names the library, and so does `{export TF_CPP_MAX_VLOG_LEVEL=3}`'}]
  - signs: ['(<extension>: )?undefined symbol: (?P<symbol>\w+)', 'Symbol not found: (?P<symbol>\w+)']
    source: glibc
    sample: 'ImportError: /v/fast.so: undefined symbol: sqlite3_deserialize'
    causes:
      - {cause: wrong-library, weight: 60, says: 'A library of another version was loaded: it lacks {symbol}', fix: '<path>. If the file is an extension, <rebuild>'}
      - {cause: python-package, weight: 55, says: 'An extension was compiled for other versions than are installed', fix: '<rebuild>'}
