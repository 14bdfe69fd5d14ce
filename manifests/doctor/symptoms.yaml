# What `envforge doctor` recognises in a log. docs/contributing.md describes the keys.
format: 1

# Order matters, here and within each file: text that one rule has matched is not matched again by a later one.
files: [harmless.yaml, host.yaml, jobs.yaml, libraries.yaml, distributed.yaml, driver.yaml, gpu-code.yaml, builds.yaml,
        wrong-libraries.yaml, interfaces.yaml, packages.yaml, missing-libraries.yaml, run-time.yaml, program.yaml, echoes.yaml,
        guesses.yaml]

terms:
  library: '(?P<library>lib[\w+-]+\.so(\.\d+)*|[\w-]+\.dll)'
  extension: '(?P<extension>[\w.+-]+\.so(\.\d+)*)'
  lost: '(cannot open shared object( file)?|Error code 126|dlerror: \S+ not found|No such file)'
  loading: '((could not|couldn.t|failed to|unable to|cannot|can.t|failure|error) (load|open|find|locate|dlopen)(ing)?( dynamic| shared| cuda)?( library| dso| module)?( any of)?:? [''"`{]?)'
  optional: '(?P<library>(lib)?nvinfer(_plugin)?(\.so(\.\d+)*|\.dll))'
  driver: '(libcuda\.so(\.1)?|nvcuda\.dll|libnvidia-ml\.so(\.1)?)'
  cudnn: '(?P<library>libcudnn\w*\.so(\.(?P<cudnn>\d+))?(\.\d+)*|cudnn\w*64_(?P<cudnn>\d+)\.dll)'
  toolkit: '(?P<library>lib(cudart|cupti|nvrtc|nvrtc-builtins|nvJitLink|cublas|cublasLt)\.so\.(?P<cuda>(9|10)\.\d|1[1-9]|[78]\.\d)(\.\d+)*|(cudart|cublas|cublasLt|nvrtc)64_(?P<cuda>1\d)\w*\.dll)'
  status: '((cuInit|cudaGetDeviceCount|CUDA initialization)…(error:? |\(|returned )|cuda (runtime |driver )?(error|failure|status)( code)?:? [(=]?)'
  init: '(cuInit|cudaGetDeviceCount|CUDA initialization)'
  xid: 'Xid \((PCI:)?[\w:.]+\): '
  dll: 'Error loading "[^"]*?(?P<library>[\w-]+\.dll)" or one of its dependencies'
  absent: '''?:? (command )?(not found|No such file or directory)'

# A line that has one of these, and that no rule explains, is listed as not recognised.
errors:
  - '^…(?-i:\b(?:\w+\.)*[A-Z]\w*(?:Error|Exception))(?:: ?\S|:?$)'
  - '^…\b(?:error|fatal|failure|exception|panic)(?: \w?\d+)? ?: +(?:[^\d\s.+-]|-?\d+(?: [a-z(]|$))'
  - '^…(?-i:\b(?:ERROR|FATAL|CRITICAL|FAILED)\b|\[[EF][\] \d]|\b[EF]\d{4} \d\d:|\d: [EF] \w)'
  - '^…(?-i:\b(?:CUDA_ERROR|CU[A-Z]+_STATUS|NVML_ERROR|NVRTC_ERROR)_[A-Z]+|\bcudaError[A-Z]|\bnccl[A-Z]\w*Error|NCCL WARN|NVRM: )'
  - '^…\b(?:Assertion .* failed|Check failed|terminate called|what\(\):|core dumped|cuda runtime error|could not find|Symbol not found|Permission denied|command not found|No such file or directory|undefined reference)'
  - '^…(?-i:\b(?:Failed to|Could not|Unable to|Cannot) [a-z]| failed(?: with|:| to )|\bError (?:while|in|during|loading) )'
  - '^\S+: (?:line|行) \d+: \S+: '

advice:
  dlls: 'From Python 3.8 on, Windows does not search PATH for a module''s DLLs: call `os.add_dll_directory` with CUDA''s `bin` before the import'
  replan: '[[`envforge regenerate {env}` installs a stack that fits this machine||{fits}||`envforge init && envforge create`, on that machine, installs a stack that fits it]]'
  forward: '[[. This GPU can also keep its driver: `forward_compat: allow` in the manifest runs a newer CUDA through NVIDIA''s package, whose release {forward_compat} fits]]'
  inspect: '`envforge doctor --python "$(which python)"` shows what is loaded from where'
  path: '[[`envforge run {env} -- python` puts the right copy first||[[take other CUDA folders off the {windows} PATH||run `unset LD_LIBRARY_PATH LD_PRELOAD`]], so that the environment''s own copy is found. If it has none, install the version that the framework needs[[ ({built_with})]]]]'
  other_cuda: '[[take other CUDA folders off the {windows} PATH||run `unset LD_LIBRARY_PATH`]]'
  holders: 'lower the batch size, or stop the programs that `nvidia-smi` shows on the GPU. For TensorFlow and JAX, `{export TF_FORCE_GPU_ALLOW_GROWTH=true XLA_PYTHON_CLIENT_PREALLOCATE=false}`[[. To train on the CPU: `envforge run {env} --cpu -- python train.py`||. To train on the CPU, set CUDA_VISIBLE_DEVICES=-1]]'
  driver: '`envforge doctor` on that machine tells which part; `nvidia-smi` must work before anything else can. If it does not, install the driver again, and reboot'
  pass: 'pass the GPU in: `docker run --gpus all`, `apptainer run --nv`, `srun --gres=gpu:1`'
  toolkit: '[[add `toolchain: true` to the manifest of {env}, and run `envforge create`||install the CUDA toolkit of the framework''s own version (`{conda cuda-toolkit[[={cuda}]]}`, or `module load cuda`), and set CUDA_HOME to its folder and PATH to its bin. In a container, take a `devel` image; in an envforge manifest, write `toolchain: true`]]'
  rebuild: 'take its build for exactly the installed framework and CUDA, or delete its `build` folder and compile it again: `[[{rebuild {package}}||{rebuild PACKAGE}]]`'
  gpu_build: '[[set `cuda` in the manifest of {env}, and run `envforge create`||uninstall it, and install its build for CUDA: `envforge init --framework [[{framework_id}||pytorch]] && envforge create` does that]]'
  network: 'name the network that the nodes share, as `ip -br address` shows it: `export NCCL_SOCKET_IFNAME=eth0 GLOO_SOCKET_IFNAME=eth0`. Open the firewall between the nodes, and give a container `--network=host`'
  shm: 'give a container more with `docker run --shm-size=8g` or `--ipc=host`; in Kubernetes, mount an emptyDir with `medium: Memory` there. `df -h /dev/shm` shows what it has'
  ram: 'ask for more memory (`sbatch --mem`, `docker run --memory`, `memory=` in .wslconfig), stop other programs, or need less: fewer loader workers, a smaller batch, data that is read as it is used, `MAX_JOBS=2` for a build'

# Projects give these names to modules of their own, so a package of the same name is a stranger's.
own_modules: [common, config, configs, core, data, dataset, lib, libs, model, models, modules, network, networks, ops,
              scripts, src, test, tests, tools, train, util, utils]

# The packages whose names are not those of their top-level modules.
packages:
  _cffi_backend: cffi
  absl: absl-py
  attr: attrs
  bs4: beautifulsoup4
  Crypto: pycryptodome
  cuda: cuda-python
  cupy: cupy-cuda12x
  cupy_backends: cupy-cuda12x
  cv2: opencv-python
  dateutil: python-dateutil
  distutils: setuptools
  dotenv: python-dotenv
  faiss: faiss-cpu
  fitz: pymupdf
  flash_attn_2_cuda: flash-attn
  flash_attn_cuda: flash-attn
  git: gitpython
  google: protobuf
  haiku: dm-haiku
  hydra: hydra-core
  mpl_toolkits: matplotlib
  OpenGL: pyopengl
  open_clip: open-clip-torch
  PIL: pillow
  pkg_resources: setuptools<81
  pynvml: nvidia-ml-py
  selective_scan_cuda: mamba-ssm
  causal_conv1d_cuda: causal-conv1d
  skimage: scikit-image
  sklearn: scikit-learn
  tree: dm-tree
  whisper: openai-whisper
  yaml: pyyaml
