# A library was found, but is the wrong one.
rules:
  - signs:
      - 'Loaded (runtime )?CuDNN library: (?P<loaded>\d+(\.\d+)*)…source was compiled (with|against):? (?P<wanted>\d+(\.\d+)*)'
      - 'PyTorch was compiled against \((?P<wanted>\d+, \d+, \d+)\) but found runtime version \((?P<loaded>\d+, \d+, \d+)\)'
      - 'Found cuDNN version (?P<loaded>\d+), but JAX was built against version (?P<wanted>\d+)'
      - 'compiled against (?P<wanted>\d{4,5}) but linked against (?P<loaded>\d{4,5})'
      - 'cuDNN version (incompatibility|mismatch)'
      - 'CUDNN_STATUS_(SUBLIBRARY_)?VERSION_MISMATCH'
    source: TensorFlow 2.19, libtensorflow_cc and libtensorflow_framework; PyTorch, torch/backends/cudnn
    sample: 'E Loaded runtime CuDNN library: 8.1.0 but source was compiled with: 8.6.0.'
    packages: [cudnn]
    causes: [{cause: wrong-library, weight: 95, says: 'The cuDNN that was loaded[[, {loaded},]] is not one that the framework can use[[: it was built with {wanted}]]', fix: '<path>[[: cuDNN {wanted}, or a later one of that major version (in a manifest, `cudnn: {wanted}`)]]'}]
  - signs: ['Outdated (?P<library>cu[A-Za-z]+) installation found', 'Found (?P<library>cu[A-Za-z]+) version \d+, but JAX was built against']
    source: JAX, jax_plugins/xla_cuda12/__init__.py
    sample: 'RuntimeError: Outdated cuBLAS installation found.'
    causes: [{cause: wrong-library, weight: 90, says: 'A CUDA library[[, {library},]] is not the release that the framework was built with', fix: '<path>'}]
  - signs: ['undefined symbol: iJIT_\w+']
    source: pytorch/pytorch#123097
    sample: 'ImportError: libtorch_cpu.so: undefined symbol: iJIT_NotifyEvent'
    causes: [{cause: python-package, weight: 95, says: 'MKL 2024.1 and later lack a symbol that this PyTorch uses', fix: 'run `{conda mkl=2024.0}`, or install PyTorch with pip'}]
  - signs:
      - '<library>: undefined symbol: (?P<symbol>_*(nvJitLink|cudnn|cublas|cusparse|cusolver|cufft|cupti|nccl|nvrtc|cuda|cu[A-Z])\w*)(, version (?P<provider>lib\w+\.so(\.\d+)*))?'
      - 'undefined symbol: (?P<symbol>\w+), version (?P<provider>lib(cu|nv|nccl)\w*\.so(\.\d+)*)'
      - 'undefined symbol: (?P<symbol>_*(nvJitLink|cudnn|cublas|cusparse|cusolver|nccl|cuda|cupti)\w*)'
      - 'symbol:? (?P<symbol>\w+),? version (?P<provider>lib(cu|nv)\w+\.so(\.\d+)*) not defined in file'
      - 'version .(?P<provider>lib(cu|nv)\w+\.so(\.\d+)*). not found'
    source: glibc; pytorch/pytorch#111469
    sample: 'ImportError: libcusparse.so.12: undefined symbol: __nvJitLinkComplete_12_4, version libnvJitLink.so.12'
    causes: [{cause: wrong-library, weight: 90, says: 'An older CUDA library[[, {provider},]] was found ahead of the one that[[ {library} in]] this build needs[[: it lacks {symbol}]]', fix: '<path>'}]
  - signs: ['version .(?P<symbol>(GLIBCXX|CXXABI|GCC)_[\d.]+). not found']
    source: glibc
    sample: "ImportError: /lib/libstdc++.so.6: version `GLIBCXX_3.4.30' not found"
    causes: [{cause: wrong-library, weight: 90, says: 'The C++ runtime that was loaded is too old: it lacks {symbol}', fix: '[[`envforge verify {env} --repair`||in conda, run `{conda -c conda-forge libstdcxx-ng}`, and put `$CONDA_PREFIX/lib` first on LD_LIBRARY_PATH. Otherwise load a newer GCC, or compile the package on this machine]]'}]
  - signs: ['version .GLIBC_(?P<glibc>[\d.]+). not found']
    source: glibc
    sample: "ImportError: /lib64/libc.so.6: version `GLIBC_2.32' not found"
    causes: [{cause: wrong-library, weight: 90, says: 'This was built for glibc {glibc}, and the system has an older one', fix: 'take an older release of that package, compile it on this machine, or use a container. With envforge: `envforge probe > host.yaml` there, then `envforge lock --upgrade --host host.yaml`'}]
  - signs: ['(<library>: )?cannot enable executable stack']
    source: glibc
    sample: 'ImportError: libold.so.1: cannot enable executable stack as shared object requires'
    causes:
      - {cause: wrong-library, weight: 90, says: 'A library[[, {library},]] asks for an executable stack, which glibc refuses from 2.41 on', fix: 'take a newer build, or `patchelf --clear-execstack` the file, or `export GLIBC_TUNABLES=glibc.rtld.execstack=2`'}
      - {cause: missing-library, weight: 30, says: 'The library therefore cannot be opened, although it is there', fix: 'as above: installing it again does not help'}
  - signs: ['<library>: (invalid ELF header|file too short|wrong ELF class|ELF load command)']
    source: glibc
    sample: 'ImportError: libcublas.so.12: file too short'
    causes: [{cause: wrong-library, weight: 90, says: '{library} is damaged, or is for another kind of machine', fix: '[[`envforge verify {env} --repair`||install the package that has it again, with `--force-reinstall --no-cache-dir`]]'}]
  - signs: ['cannot allocate memory in static TLS block', 'cannot load any more object with static TLS']
    source: glibc
    sample: 'ImportError: libgomp.so.1: cannot allocate memory in static TLS block'
    causes: [{cause: wrong-library, weight: 90, says: 'A library, usually libgomp, was loaded too late to get its thread-local memory', fix: 'import that package first, or name the library in LD_PRELOAD'}]
  - signs: ['OMP: Error #15', 'MKL_THREADING_LAYER=INTEL is incompatible with', '\[WinError 182\](…<dll>)?']
    source: LLVM OpenMP; mkl-service
    sample: 'OMP: Error #15: Initializing libiomp5md.dll, but found libiomp5md.dll already initialized.'
    causes: [{cause: wrong-library, weight: 90, says: 'Two OpenMP runtimes are in the process, usually one from conda''s MKL and one from a wheel', fix: 'install NumPy and the framework from the same source, so that one is left, or update intel-openmp. As a workaround, set MKL_THREADING_LAYER=GNU or KMP_DUPLICATE_LIB_OK=TRUE'}]
  - signs: ['\[WinError 127\](…<dll>)?', 'specified procedure could not be found', 'procedure entry point \S+ could not be located']
    source: Windows
    sample: 'OSError: [WinError 127] No such procedure. Error loading "C:\v\torch\lib\cudnn_cnn64_9.dll" or one of its dependencies.'
    causes:
      - {cause: wrong-library, weight: 80, says: 'A DLL of another version was loaded first, from PATH or by another package', fix: 'import torch first, and take other CUDA and cuDNN folders off PATH. Install torch and its extensions (torchvision, torchaudio, xformers) as one matching set'}
      - {cause: python-package, weight: 70, says: 'An extension was built for another version of the framework', fix: '<rebuild>'}
  - signs: ['\[WinError 193\](…<dll>)?', 'is not a valid Win32 application']
    source: Windows
    sample: 'OSError: [WinError 193] %1 is not a valid Win32 application'
    causes: [{cause: wrong-library, weight: 85, says: '32-bit and 64-bit files are mixed, or the file is damaged or is for Linux', fix: 'make a new environment with a 64-bit Python, and install the packages again'}]
  - signs: ['Could not load the Qt platform plugin "xcb"']
    source: Qt
    sample: 'qt.qpa.plugin: Could not load the Qt platform plugin "xcb" in "cv2/qt/plugins"'
    causes: [{cause: python-package, weight: 80, says: 'OpenCV''s own Qt clashes with another, or there is no display', fix: 'run `{replace opencv-python opencv-python-headless}`; on a server, `export QT_QPA_PLATFORM=offscreen`'}]
