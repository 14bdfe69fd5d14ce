# What errors of a general kind usually mean. These count only if no other rule explains the log, and are given as guesses.
rules:
  - signs: ['no (available|CUDA|usable|compatible|supported) (CUDA |GPU )?(devices?|GPUs?)\b', '(GPU|CUDA)s? (is |are |was )?(not|isn.t|won.t|no longer) (be |being )?(available|detected|found|used|recogni[sz]ed|load)', '(not|n.t|no longer) (detect|find|see|us|recogni[sz])(e|ing)? (the |my |a |any )?GPU', '\[PhysicalDevice\(name=''/physical_device:CPU:0'', device_type=''CPU''\)\]', 'only (uses|using|runs on) (the )?CPU']
    source: the titles of public reports
    sample: 'the program does not find my GPU'
    role: guess
    causes:
      - {cause: python-package, weight: 36, only_if: '!built_with', says: 'The package may be its build for the CPU', fix: 'uninstall it, and install its build for CUDA'}
      - {cause: missing-library, weight: 34, says: 'The program may not find the CUDA and the cuDNN that it was built for', fix: 'install those[[ ({built_with})]], and put them on the library path; <inspect>'}
      - {cause: driver-too-old, weight: 32, says: 'The driver may be older than the program''s CUDA', fix: 'update the driver[[ to {needs_driver} or later]]'}
      - {cause: gpu-hidden, weight: 30, likelier_with: container, says: 'The GPU may be hidden from the program', fix: 'check CUDA_VISIBLE_DEVICES. In a container or a job, <pass>'}
  - signs: ['ninja: build stopped', 'error: (no matching function|no instance of|identifier "|expected |''\w+'' (was not declared|is not a member)|class "\S+" has no member)', 'undefined reference to', 'CMake Error', 'Failed building wheel for', '(compil\w+|build\w*|extension|nvcc)( \w+){0,3} fail(s|ed|ure)']
    source: GCC; nvcc; CMake; pip
    sample: 'error: no matching function for call to f(int)'
    role: guess
    causes:
      - {cause: toolchain, weight: 38, says: 'A build has failed. nvcc, the host compiler and the framework may not go together', fix: 'take a ready-made wheel if there is one. Otherwise <toolkit>, and use a GCC that this nvcc accepts'}
      - {cause: python-package, weight: 34, says: 'The code may be written for another release of the framework', fix: 'install the release that the project names'}
  - signs: ['\b(ImportError|AttributeError)\b', 'TypeError: [^\n]{0,80}argument']
    source: Python
    sample: "AttributeError: 'Loader' object has no attribute 'timeout'"
    role: guess
    causes: [{cause: python-package, weight: 36, says: 'Such an error often means that the code was written for another release of a package[[, perhaps {raiser}]]', fix: 'install the versions that the project names, or that were current when it was written; `envforge create` in its folder does that'}]
  - signs: ['\bCUDA (runtime |driver )?(error|failure)\b', '\bCUDA_ERROR_[A-Z]+', '\bcudaError[A-Z]', '\bcu(DNN|BLAS) (error|failure)', 'invalid argument at \S+\.cu\b']
    source: CUDA
    sample: 'RuntimeError: CUDA error in my_kernel'
    role: guess
    causes:
      - {cause: gpu-unsupported, weight: 34, escapes_audit: true, says: 'The program or one of its extensions may have no code for this GPU', fix: 'take a build for a CUDA that knows the GPU[[ ({compilers})]], or compile it again for compute capability [[{all_capabilities}||of the GPU]]'}
      - {cause: crash, weight: 32, says: 'A kernel may have got a bad index or size', fix: '`CUDA_LAUNCH_BLOCKING=1` or one run on the CPU shows the line'}
      - {cause: wrong-library, weight: 30, says: 'A library of another CUDA release may have been loaded', fix: '<path>'}
