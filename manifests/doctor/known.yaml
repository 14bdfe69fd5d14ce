# What `envforge doctor` concludes from the facts beside an error. docs/contributing.md describes the keys.
format: 1

# By topic, the error lines that a fault can cause.
explains:
  gpu: 'cuda|cudnn|cublas|cufft|cusolver|cusparse|curand|nvrtc|nccl|triton|xla|ptx|gpu|driver|sm_\d|blas |convolution|dnn |kernel|engine|segmentation fault|\bnan\b|THC'
  no_gpu: 'cuda|gpu|cpu|nccl|''Half''|NHWC'
  cuda_library: 'cuda_error|CPU|cudart|cudnn|cublas|cufft|cusolver|cusparse|curand|cupti|nvrtc|DLL|dlopen|convolution|dnn |blas |GPU'
  package: 'ImportError|AttributeError|TypeError|OSError|NotImplementedError|symbol|DLL|operator|\bops\b|extension|compiled|built|numpy|protobuf|descriptors|segmentation fault'
  compiler: 'error: no (matching|instance)|extension|nvcc|ninja|compil|building|ptxas|\.(cu|cuh|h|hpp|cpp)\b.*error|gcc|g\+\+|GNU|CUDA version'
  memory: 'dnn|blas|solver|convolution|GPU sync|synchronize on CUDA|cufft|busy|unhandled cuda'
  install: 'requirement|distribution|wheel'

# The words for a fault that is proven, but that no rule has named for the error.
causes:
  gpu-unsupported: {says: 'This stack was not built for the GPU', if_uncertain: 'This stack may fail on the GPU', fix: 'install a stack that runs on it[[: {fits}||, or choose another GPU with CUDA_VISIBLE_DEVICES]]'}
  ptx-jit: {says: 'This stack has no machine code for the GPU, so the driver compiles it at the start', fix: 'install a stack that has such code[[: {fits}]]'}
  driver-too-old: {says: 'The driver is too old for this stack', if_uncertain: 'The driver may be too old for this stack', fix: 'update the driver[[ to {needs_driver} or later]][[. With the present driver, {fits}]]'}
  python-package: {says: 'A package is the wrong build or the wrong release'}
  toolchain: {says: 'The compilers do not go with each other or with the framework'}
  missing-library: {says: 'A CUDA library is missing'}
  gpu-hidden: {says: 'The program cannot see a GPU'}

# Faults that the version tables do not show.
faults:
  - {if: [system=macos], cause: gpu-unsupported, topic: no_gpu, certain: true, says: 'a Mac has no CUDA',
     fix: 'have the program use the device "cpu" or "mps", and leave out the packages that need CUDA; or use a machine with an NVIDIA GPU'}
  - {if: [cpu_build], cause: python-package, topic: no_gpu, certain: true, says: '[[{framework}||the framework]] is a build for the CPU alone: {cpu_build}',
     fix: 'uninstall it, and install its build for CUDA[[; {fits}]]'}
  # tensorflow/docs, install/pip.md
  - {if: [framework_id=tensorflow, system=windows, tensorflow>=2.11], cause: python-package, topic: no_gpu, certain: true,
     says: 'from 2.11 on, TensorFlow for Windows has no GPU code', fix: 'use WSL2, or install tensorflow<2.11 with CUDA 11.2 and cuDNN 8.1'}
  # PyPI's wheels of PyTorch for Windows have no CUDA, and those of its own index have a + in their version.
  - {if: [framework_id=pytorch, system=windows, '!cuda'], cause: python-package, topic: no_gpu,
     says: 'on Windows, `pip install torch` gives a build for the CPU alone', fix: ''}
  - {if: [visible_devices=-1], cause: gpu-hidden, topic: no_gpu, certain: true, says: 'CUDA_VISIBLE_DEVICES is -1', fix: 'remove that setting'}
  - {if: [visible_devices>=1], cause: gpu-hidden, topic: no_gpu, says: 'CUDA_VISIBLE_DEVICES is {visible_devices}, and the first GPU has the number 0',
     fix: 'set it to 0, unless `nvidia-smi -L` lists a GPU {visible_devices}'}
  - {if: [other_program], cause: out-of-memory, topic: memory, says: 'nvidia-smi shows that {other_program} holds {its_memory} MiB of GPU memory', fix: ''}
  - {if: [full_gpu], cause: out-of-memory, topic: memory, says: '{full_gpu}', fix: ''}
  # The newest GCC that each release's crt/host_config.h accepts.
  - {if: ['nvcc<9.2', gcc>6], cause: toolchain, topic: compiler, certain: true, says: 'nvcc {nvcc} accepts GCC up to 6, and the text has {gcc}',
     fix: 'install GCC 6, and `export CC=gcc-6 CXX=g++-6 CUDAHOSTCXX=g++-6`; or take a newer CUDA toolkit'}
  - {if: ['nvcc>=9.2,<=10.0', gcc>7], cause: toolchain, topic: compiler, certain: true, says: 'nvcc {nvcc} accepts GCC up to 7, and the text has {gcc}',
     fix: 'install GCC 7, and `export CC=gcc-7 CXX=g++-7 CUDAHOSTCXX=g++-7`; or take a newer CUDA toolkit'}
  - {if: ['nvcc>=10.1,<=10.2', gcc>8], cause: toolchain, topic: compiler, certain: true, says: 'nvcc {nvcc} accepts GCC up to 8, and the text has {gcc}',
     fix: 'install GCC 8, and `export CC=gcc-8 CXX=g++-8 CUDAHOSTCXX=g++-8`; or take a newer CUDA toolkit'}
  - {if: ['nvcc>=11.0,<=11.0', gcc>9], cause: toolchain, topic: compiler, certain: true, says: 'nvcc {nvcc} accepts GCC up to 9, and the text has {gcc}',
     fix: 'install GCC 9, and `export CC=gcc-9 CXX=g++-9 CUDAHOSTCXX=g++-9`; or take a newer CUDA toolkit'}
  - {if: ['nvcc>=11.1,<=11.3', gcc>10], cause: toolchain, topic: compiler, certain: true, says: 'nvcc {nvcc} accepts GCC up to 10, and the text has {gcc}',
     fix: 'install GCC 10, and `export CC=gcc-10 CXX=g++-10 CUDAHOSTCXX=g++-10`; or take a newer CUDA toolkit'}
  - {if: ['nvcc>=11.4,<12', gcc>11], cause: toolchain, topic: compiler, certain: true, says: 'nvcc {nvcc} accepts GCC up to 11, and the text has {gcc}',
     fix: 'install GCC 11, and `export CC=gcc-11 CXX=g++-11 CUDAHOSTCXX=g++-11`; or take a newer CUDA toolkit'}
  - {if: ['nvcc>=12,<=12.3', gcc>12], cause: toolchain, topic: compiler, certain: true, says: 'nvcc {nvcc} accepts GCC up to 12, and the text has {gcc}',
     fix: 'install GCC 12, and `export CC=gcc-12 CXX=g++-12 CUDAHOSTCXX=g++-12`; or take a newer CUDA toolkit'}
  - {if: ['nvcc>=12.4,<12.8', gcc>13], cause: toolchain, topic: compiler, certain: true, says: 'nvcc {nvcc} accepts GCC up to 13, and the text has {gcc}',
     fix: 'install GCC 13, and `export CC=gcc-13 CXX=g++-13 CUDAHOSTCXX=g++-13`; or take a newer CUDA toolkit'}
  - {if: ['nvcc>=12.8,<13', gcc>14], cause: toolchain, topic: compiler, certain: true, says: 'nvcc {nvcc} accepts GCC up to 14, and the text has {gcc}',
     fix: 'install GCC 14, and `export CC=gcc-14 CXX=g++-14 CUDAHOSTCXX=g++-14`; or take a newer CUDA toolkit'}

# The first row that fits gives the command whose output would decide. One of the facts under `gives` must be missing.
questions:
  - {causes: [toolchain], gives: [nvcc], run: nvcc --version}
  - {causes: [python-package, version-conflict], gives: [package_list], run: python -m pip list}
  - {causes: [driver-broken, gpu-hidden, hardware, out-of-memory], gives: [working_driver], run: nvidia-smi}
  - {causes: [out-of-memory], run: envforge watch python train.py}
  - {if: [framework_id=pytorch], gives: [gpu, driver, framework, cuda], run: python -m torch.utils.collect_env}
  # Its table cuts a long name short.
  - {if: [working_driver], gives: [gpu], run: nvidia-smi -L}
  - {gives: [gpu, driver], run: nvidia-smi}
  - {gives: [framework], run: python -m pip list}
  - {run: 'envforge doctor --python "$(which python)" --log FILE'}
