# Python packages that are missing, or that do not go together.
rules:
  - signs:
      - 'Descriptors cannot (not )?be created directly'
      - 'cannot import name ''\w+'' from ''google\.protobuf'
      - '(MessageFactory|SymbolDatabase)'' object has no attribute ''GetPrototype'
      - 'Detected (incompatible|mismatched) Protobuf Gencode/Runtime'
      - 'FieldDescriptor'' object has no attribute'
    source: protobuf
    sample: 'TypeError: Descriptors cannot be created directly.'
    packages: [protobuf]
    causes: [{cause: python-package, weight: 95, says: 'The installed protobuf is too new or too old for the code that uses it', fix: '[[`envforge verify {env} --repair --drop-extras` restores the locked one||for "Descriptors cannot be created", run `{install protobuf<3.21}`; for GetPrototype, `{install protobuf<6}`; otherwise `{upgrade protobuf}`]]'}]
  - signs: ['module ''numpy'' has no attribute ''(float|int|bool|object|str|complex|long|typeDict|asscalar)''']
    source: NumPy, __init__.py
    sample: "AttributeError: module 'numpy' has no attribute 'float'."
    packages: [numpy]
    causes: [{cause: python-package, weight: 95, says: 'The code uses a name that NumPy 1.24 or 1.23 has removed', fix: '[[`envforge verify {env} --repair --drop-extras` restores the locked one. Otherwise ]]run `{install numpy<1.23}`, or write `float`, `int` and `bool` in place of NumPy''s old names'}]
  - signs:
      - 'compiled using NumPy 1\.x cannot be run in NumPy (?P<numpy>\d+(\.\d+)+)'
      - '_ARRAY_API not found'
      - 'numpy\._?core\.\w+ failed to import'
      - 'numpy\.(dtype|ndarray|ufunc) size changed'
      - 'module ''numpy'' has no attribute ''\w+'''
      - 'was removed in the NumPy 2'
      - 'module compiled against A[PB]I version'
      - 'Cannot convert a symbolic Tensor…to a numpy array'
      - 'RuntimeError: Numpy is not available'
      - 'Unable to convert function return value to a Python type'
      - 'A NumPy version \S+ and \S+ is required'
      - 'No module named ''numpy\._core'
    source: NumPy
    sample: 'A module that was compiled using NumPy 1.x cannot be run in NumPy 2.0.1'
    packages: [numpy]
    causes: [{cause: python-package, weight: 95, says: 'NumPy[[ {numpy}]] is too new or too old for the packages that use it', fix: '[[`envforge verify {env} --repair --drop-extras` restores the locked one||run `{install numpy<2}` ("numpy<1.20" for TensorFlow up to 2.5), or upgrade the package that fails. If NumPy is the older of the two, upgrade NumPy]]'}]
  - signs: ['CUDA-enabled jaxlib is not installed', 'Unknown backend:? ''?(gpu|cuda)', 'Backend ''cuda'' is not in the list of known backends']
    source: JAX, xla_bridge.py
    sample: 'WARNING: An NVIDIA GPU may be present, but a CUDA-enabled jaxlib is not installed.'
    packages: [jax, jaxlib]
    causes: [{cause: python-package, weight: 85, says: 'This JAX is CPU-only: it lacks its CUDA plugin', fix: 'run `{upgrade jax[cuda12]}`, or `envforge init --framework jax && envforge create`. There is none for Windows outside WSL2'}]
  - signs: ['Torch not compiled with CUDA enabled', 'module ''torch\._C'' has no attribute ''_cuda_', 'Could not run ''aten::empty\S*'' with arguments from the ''CUDA'' backend', 'PyTorch is not linked with support for cuda devices', 'Cannot initialize CUDA without ATen_cuda library', 'lib(torch_cuda|c10_cuda)\.so: <lost>']
    source: PyTorch, torch/cuda/__init__.py
    sample: 'AssertionError: Torch not compiled with CUDA enabled'
    causes: [{cause: python-package, weight: 85, says: 'This is a CPU-only build of PyTorch, as PyPI''s are for Windows and macOS', fix: '<gpu_build>. With pip, take it from PyTorch''s own index for your CUDA. With no NVIDIA GPU, have the program use the device "cpu"'}]
  - signs: ['operator torchvision::nms does not exist', 'Couldn.t load custom C\+\+ ops', 'Could not run ''torchvision::\w+'' with arguments from the ''CUDA'' backend', 'PyTorch and torchvision were compiled with different CUDA', 'partially initialized module ''torchvision'' has no attribute ''extension''', 'No such operator torchvision::']
    source: torchvision, extension.py
    sample: 'RuntimeError: operator torchvision::nms does not exist'
    packages: [torchvision, torch]
    causes: [{cause: python-package, weight: 92, says: 'torchvision was built for another version of PyTorch or of CUDA, or is CPU-only', fix: 'install the two again as a pair, from one index: `{uninstall torch torchvision} && {install torch torchvision}`. On Windows, that must be PyTorch''s own index for your CUDA'}]
  - signs: ['Failed to load image Python extension(…(undefined symbol: \w+|<library>: <lost>|Could not find module|procedure could not be found))?']
    source: torchvision, io/image.py
    sample: 'UserWarning: Failed to load image Python extension: libjpeg.so.9: cannot open shared object file'
    packages: [torchvision, torch]
    causes: [{cause: python-package, severity: warning, weight: 60, says: 'torchvision''s image reader does not load, usually because it was built for another PyTorch. Only torchvision.io needs it', fix: 'install torch and torchvision again as a pair, from one index'}]
  - signs: ['No module named ''torchvision\.transforms\.functional_tensor''']
    source: torchvision 0.17
    sample: "ModuleNotFoundError: No module named 'torchvision.transforms.functional_tensor'"
    causes: [{cause: python-package, weight: 90, says: 'The code, often basicsr or pytorchvideo, uses a module that torchvision 0.17 has removed', fix: 'import from `torchvision.transforms.functional` in that line, or run `{install torchvision<0.17}`'}]
  - signs: ['(<extension>: )?undefined symbol: (?P<symbol>_Z\w*?(2at|3c10|5torch|6caffe2|10tensorflow|3tsl|4absl)\w*|TH[A-Z]\w+)', 'libtorch_cuda_(cu|cpp)\.so: <lost>', 'Could not load this library: \S*/<extension>', 'Cannot load lib(torchaudio|torchtext)']
    source: glibc; Turoad/lanedet#65
    sample: 'ImportError: /v/lib/python3.11/site-packages/ops/_C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi'
    causes: [{cause: python-package, weight: 88, says: 'An extension[[, of {package},]] was compiled for another version of the framework, or for the other C++ ABI', fix: '<rebuild>. If the file is the framework''s own, remove its other copies from the environment and from LD_LIBRARY_PATH'}]
  - signs: ['lib(c10|torch|torch_cpu|torch_python)\.so: <lost>']
    source: lufficc/SSD#125
    sample: 'ImportError: libc10.so: cannot open shared object file'
    causes: [{cause: missing-library, weight: 88, says: 'An extension was imported before PyTorch, whose libraries it needs', fix: 'write `import torch` before it. If that is there, the extension is for another PyTorch: compile it again'}]
  - signs: ['jaxlib (is )?version [\d.]+…(incompatible with|requires version)', 'JAX plugin \w+ version [\d.]+ is installed, but it is not compatible', 'Mismatched PJRT plugin PJRT API version', 'Unexpected PJRT_\w+ size']
    source: JAX, _src/lib/__init__.py; jaxlib
    sample: 'RuntimeError: jaxlib is version 0.4.20, but this version of jax requires version >= 0.4.30.'
    packages: [jax, jaxlib]
    causes: [{cause: python-package, weight: 92, says: 'jax, jaxlib and the CUDA plugin have different versions', fix: 'install them together: `{upgrade jax[cuda12]}`, with the version that the project needs'}]
  - signs: ['current(ly installed)? version of Keras is Keras 3', 'No module named ''(tf_keras|keras\.(engine|src\.engine|legacy_tf_layers|__internal__))', 'not (supported|available) (in|with) Keras 3', 'A KerasTensor (cannot be used as input to a TensorFlow function|is symbolic)', 'Keras 3 only supports V3', 'Only instances of `keras\.Layer` can be added']
    source: Transformers, activations_tf.py; Keras, keras_tensor.py and saving_api.py
    sample: 'ValueError: Your currently installed version of Keras is Keras 3, which this package cannot use.'
    packages: [keras, tf-keras]
    causes: [{cause: python-package, weight: 88, says: 'The code was written for Keras 2, and TensorFlow brings Keras 3 from 2.16 on', fix: 'run `{install tf-keras}` and `{export TF_USE_LEGACY_KERAS=1}`, or install the TensorFlow of the project''s time'}]
  - signs: ['No module named ''tensorflow\.contrib', 'module ''tensorflow'' has no attribute ''(contrib|Session|placeholder|ConfigProto|GraphDef|get_default_graph|reset_default_graph|set_random_seed|variable_scope|get_variable|app|gfile|logging|flags|random_normal|log)''']
    source: TensorFlow
    sample: "AttributeError: module 'tensorflow' has no attribute 'placeholder'"
    causes: [{cause: python-package, weight: 90, says: 'The code was written for TensorFlow 1', fix: '`envforge init --framework "tensorflow 1.15" && envforge create` installs that. Or write `import tensorflow.compat.v1 as tf` and `tf.disable_v2_behavior()`; contrib is not there'}]
  - signs: ['Weights only load failed', 'WeightsUnpickler error']
    source: PyTorch, torch/serialization.py
    sample: '_pickle.UnpicklingError: Weights only load failed.'
    causes: [{cause: python-package, weight: 85, says: 'From PyTorch 2.6 on, `torch.load` refuses checkpoints that hold more than weights', fix: 'if you trust the file, pass `weights_only=False` or `{export TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD=1}`; or install torch<2.6'}]
  - signs: ['but Transformers does not recognize this architecture', '`rope_scaling` must be a dictionary with', 'data did not match any variant of untagged enum', 'Tokenizer class \w+ does not exist or is not currently imported', 'KeyError: ''(llama|mistral|mixtral|gemma\d?|qwen\d\w*|phi\d?|llava\w*)''', 'Unrecognized configuration class']
    source: Transformers, configuration_auto.py
    sample: 'ValueError: The checkpoint has model type `newnet` but Transformers does not recognize this architecture.'
    packages: [transformers]
    causes: [{cause: python-package, weight: 88, says: 'The model is newer than this Transformers', fix: 'run `{upgrade transformers tokenizers}`'}]
  - signs: ['Model architectures \[[^\]]*\] (are not supported for now|failed to be inspected)']
    source: vLLM, models/registry.py
    sample: "ValueError: Model architectures ['NewForCausalLM'] are not supported for now."
    packages: [vllm]
    causes: [{cause: python-package, weight: 80, says: 'The model is newer than this vLLM, or one of the packages that it needs does not load', fix: 'run `{upgrade vllm transformers}`; an error further up names a package that does not load'}]
  - signs: ['''NoneType'' object has no attribute ''origin''', 'Could not find module ''_\w+_(cpu|cuda)'' in', 'An issue occurred while importing ''(torch-\w+|pyg-lib)''']
    source: PyTorch Geometric and its extensions
    sample: "AttributeError: 'NoneType' object has no attribute 'origin'"
    packages: [torch-scatter, torch-sparse, torch-cluster]
    causes: [{cause: python-package, weight: 82, says: 'torch-scatter, torch-sparse or torch-cluster was built for another PyTorch, another CUDA, or only the CPU', fix: 'uninstall them, and install the wheels that PyTorch Geometric publishes for exactly your torch and CUDA, with `--no-cache-dir`'}]
  - signs: ['Cannot find DGL C\+\+ \w+ library', 'Device API (cuda|gpu) is not enabled', 'Compile with USE_CUDA=1 to enable GPU usage', 'Cannot use GPU because you have installed CPU version PaddlePaddle', 'XGBoost version not compiled with GPU support', 'GPU Tree Learner was not enabled in this build', 'Cannot use GPU in CPU-only Caffe']
    source: DGL; MXNet; PaddlePaddle; XGBoost; LightGBM; Caffe
    sample: 'DGLError: Device API cuda is not enabled.'
    causes: [{cause: python-package, weight: 88, says: 'This library is its build for the CPU, or for another release of the framework', fix: 'uninstall it, and install its build for your CUDA and your framework, as its own site names it'}]
  - signs: ['multiple CuPy packages are installed']
    source: CuPy, _environment.py
    sample: 'UserWarning: CuPy may not function correctly because multiple CuPy packages are installed'
    causes: [{cause: python-package, weight: 80, says: 'Several builds of CuPy have overwritten each other', fix: 'uninstall them all, and install only the one for your CUDA'}]
  - signs: ['compiled with different CUDA( major)? versions', 'PyTorch/CUDA version mismatch|Deepspeed op compiled/installed with a different version']
    source: torchaudio, _extension/utils.py
    sample: 'RuntimeError: Detected that PyTorch and torch_sparse were compiled with different CUDA versions.'
    causes: [{cause: python-package, weight: 90, says: 'A package was built for another CUDA or another version than the installed PyTorch', fix: 'install its build for exactly this torch and CUDA, from the same index or from the project''s own list of wheels'}]
  - signs: ['(?P<requirer>[\w.-]+) \d\S* (requires|has requirement) (?P<wanted>(?P<package>[\w.-]+)[<>=!~][^\s;]*?)(; [^,]{0,80})?, but you(''ll)? have']
    source: pip
    sample: 'tensorflow 2.13.0 requires numpy<=1.24.3, but you have numpy 1.26.4'
    role: survivable
    causes: [{cause: python-package, weight: 80, says: '{requirer} needs another version of {package}', fix: 'run `{install {wanted}}`, or name all the packages in one command, so that they are resolved together'}]
  - signs: ['(?P<wanted>(?P<package>[\w.-]+)[<>=]\S+) is required for a normal functioning of this module', 'requires `(?P<wanted>(?P<package>accelerate)>=[\d.]+)`', 'requires the (?P<wanted>\w+) library but it was not found', 'Numba needs NumPy', 'MMCV==\S+ is used but incompatible', 'require users to upgrade torch to at least']
    source: Transformers, utils/versions.py and import_utils.py; Numba, __init__.py
    sample: 'ImportError: tokenizers>=0.21,<0.22 is required for a normal functioning of this module'
    causes: [{cause: python-package, weight: 85, says: 'A package needs another one, or another version of it, than is installed', fix: '[[run `{install {wanted}}`||install the version that the message names]]'}]
  - signs: ['No module named ''(?P<module>distutils|pkg_resources)', 'cannot import name ''packaging'' from ''pkg_resources''', 'module ''(distutils|pkgutil)'' has no attribute ''(version|ImpImporter)''']
    source: setuptools; Python 3.12
    sample: "ModuleNotFoundError: No module named 'pkg_resources'"
    packages: [setuptools]
    causes: [{cause: python-package, weight: 85, says: 'The code needs parts that newer releases of setuptools and Python have removed', fix: 'run `{install setuptools<70}` ("setuptools<59.6" for distutils.version), or use Python 3.11 or earlier'}]
  - signs: ['cannot import name ''\w+'' from ''(?P<package>\w+)[\w.]*'' \(([^)]*-packages|unknown location)', 'module ''(?P<package>torch|torchvision|torchaudio|triton|jax|jaxlib|flax|ml_dtypes|tensorflow|keras|scipy|PIL|cv2|transformers|huggingface_hub|cupy|numba|onnxruntime|tensorrt|collections)[\w.]*'' has no attribute', 'cannot import name ''\w+'' from ''(?P<package>tensorflow|keras|jax|jaxlib|torch|torchvision|ml_dtypes|typing_extensions|transformers|huggingface_hub|diffusers|accelerate|peft|triton|scipy|collections)\b', 'No module named ''(?P<module>(?P<package>tensorflow|keras|jax|jaxlib|torch|torchvision|torchaudio|transformers|diffusers|pytorch_lightning|mmcv|triton|vllm|scipy|sklearn)\.[\w.]+)''']
    source: Python
    sample: "ImportError: cannot import name 'old_download' from 'huggingface_hub' (/v/site-packages/huggingface_hub/__init__.py)"
    causes: [{cause: python-package, weight: 78, says: 'The code was written for another version of {package} than the installed one', fix: 'install the version of {package} that the project names, or that was current when it was written; or change the version of the package that imports it. If the two should fit, remove both and install them afresh. `pip check` lists the known conflicts, and `envforge import` resolves a project as of its date'}]
  - signs: ['got an unexpected keyword argument ''(?P<argument>\w+)''']
    source: Python
    sample: "TypeError: Trainer.__init__() got an unexpected keyword argument 'tokenizer'"
    causes:
      - {cause: python-package, weight: 70, says: 'The calling code was written for another version of the package that it calls, in which `{argument}` exists', fix: 'install the versions that the project names, or upgrade the older of the two packages; `envforge import` resolves a project as of its date'}
      - {cause: crash, weight: 50, says: 'The program''s own code[[, near {place},]] may misspell the argument', fix: 'compare it with the function''s documentation'}
  - signs: ['No module named ''?(?P<module>[\w.]+)''?', 'No package metadata was found for (?P<module>[\w-]+)']
    source: Python
    sample: "ModuleNotFoundError: No module named 'cv2'"
    causes: [{cause: python-package, weight: 60, says: 'The Python that ran the program does not have {module}', fix: '[[run `{install {package}}`, if that is the package that the project means. ]]A module of the project itself needs its folder on PYTHONPATH; and a folder of the same name where Python starts hides an installed one. An IDE or a notebook may have started another Python. A package that imports it while it builds needs `--no-build-isolation`'}]
  - signs: ['__cuda…(no candidates were found|missing on the system|not installable|does not exist)', 'nothing provides __cuda']
    source: conda
    sample: 'nothing provides __cuda needed by pytorch-gpu'
    causes:
      - {cause: version-conflict, weight: 75, says: "The package needs a CUDA driver, but the solver found none, or one that is too old. pixi takes the driver version from its manifest, not from the machine", fix: 'for pixi, add `cuda = "12"` under `[system-requirements]`; for conda, `{export CONDA_OVERRIDE_CUDA=12}`'}
      - {cause: driver-too-old, weight: 55, says: 'The driver is older than the package needs', fix: '`nvidia-smi` shows the newest CUDA that it supports'}
      - {cause: driver-broken, weight: 45, says: 'The solver found no driver', fix: '<driver>'}
  - signs: ['(No matching distribution found for|Could not find a version that satisfies the requirement) (?P<package>[\w-]+)===?(?P<asked>[\d.]+)\+\w+']
    source: pip
    sample: 'ERROR: No matching distribution found for torch==2.1.0+cu118'
    causes: [{cause: version-conflict, weight: 85, says: 'A version with a `+` is not on PyPI, but only on the index that {package} publishes itself, and only for some Pythons', fix: 'add their index for that CUDA with `--extra-index-url`, and use a Python of that release''s time. `envforge import` does both'}]
  - signs: ['(No matching distribution found for|Could not find a version that satisfies the requirement) (?P<package>[\w-]+)(===?(?P<asked>[\d.]+))?', 'ResolutionImpossible', 'is not a supported wheel on this platform', 'No solution found when resolving', 'UnsatisfiableError|Could not solve for environment specs|ResolvePackageNotFound|PackagesNotFoundError', 'requires a different Python: ']
    source: pip; uv; conda
    sample: 'ERROR: No matching distribution found for tensorflow==1.15'
    causes: [{cause: version-conflict, weight: 70, says: 'No release[[ of {package}]] fits this Python, this system and the other requirements', fix: 'use a 64-bit Python of that release''s time, or loosen the pin. `envforge matrix` shows which Python each framework takes, and `envforge import FILE --relax` finds the fewest pins to change'}]
