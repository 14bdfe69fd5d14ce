# How `envforge doctor` reads the facts beside an error. docs/contributing.md describes the keys.
# The names of the groups and under `set`:
#   gpu, capability, driver     the machine
#   level                       the newest CUDA that the driver serves
#   cuda, cpu_build             what the framework was built for
#   stated_cuda, stated_cudnn   what someone says is installed, which the framework may not use
#   loaded_cudnn, runtime       what the program has loaded
#   nvcc, gcc, python, system   system is linux, wsl2, windows or macos
#   other_program, its_memory   a program that draws, such as a game, and has 1000 MiB of the GPU or more
#   framework_id                the framework that ran
#   package and version         one installed package
# A value that `set` gives a name which no group has is a sentence. It is shown as evidence.
format: 1

terms:
  version: '(?P<version>\d+\.\d+(?:[\w.]*\w)?(?:\+[\w.]*\w)?)'
  is: '(?:\.__version__| versions?| ver\.?|版本)?(?: ?\([^)]{0,60}\))?[ `*''"|]*(?:[:：]|={1,3}|-|is|are|为|是)?[ `*''"|:：]*v?'
  start: '(?:^|[^\w/\\.-])'
  cuda_release: '(?:[7-9]|1\d)\.\d'
  driver_release: '[3-7]\d\d(?:\.\d{1,3}){0,2}'
  model: '(?:(?:GeForce|Quadro|Tesla|NVIDIA) )*(?:(?:RTX|GTX)[ -]?(?:PRO |A)?\d{3,4}(?: ?Ti)?(?: Ada| Blackwell| ?Super)?|GTX ?TITAN ?X|TITAN (?:V|RTX|Xp|X)\b|GT ?\d{3,4}|MX ?\d{3})'
  data_centre: '(?:A100|A800|A10G?|A30|A40|A[4-6]000|H100|H200|H800|H20|GH200|B200|B300|GB10|GB200|L40S?|L20|L4|V100S?|P100|P40|T4|K80|K40|M40|M60)'

# The output of programs. Where two patterns give one name, the earlier one is believed.
outputs:
  # nvidia-smi
  - {sign: 'Driver Version: (?P<driver><driver_release>) CUDA Version: (?P<level><cuda_release>)'}
  - {sign: 'NVIDIA-SMI \d{3}\.[\d.]+ .*Driver Version: (?P<driver><driver_release>)', set: {working_driver: 'nvidia-smi works there'}}
  - '^\|? ?\d{1,2} (?P<gpu>(?:NVIDIA|GeForce|Tesla|Quadro|TITAN|GRID|A\d\d|H\d\d|RTX)[\w -]*?)(?:\.\.\.)? ?(?:On|Off|WDDM|TCC) \|'
  - '(?P<used_memory>\d+)MiB / (?P<total_memory>\d+)MiB'
  # A training job is listed with the type C, so a program that draws is always another one.
  - '^\|? ?\d{1,2} (?:N/A N/A )?\d+ (?:C\+)?G (?P<other_program>\S.*?) (?P<its_memory>\d{4,6})MiB'
  - '^GPU \d+ ?[:：] ?(?P<gpu>[\w -]+)'
  # The frameworks, when they start
  - 'GPU models and configuration: ?GPU \d+: (?P<gpu>[\w -]+)'
  - 'name: (?P<gpu>[\w -]+?),? (?:pci bus id|computeCapability|major:)'
  - '(?:CUDA:\d+ \(|Device: cuda:\d+ |Device \d+: |Found GPU\d* )(?P<gpu>(?:NVIDIA|GeForce|Tesla|Quadro)[\w -]+?)(?:,| :| which|$)'
  - '(?:compute ?capability|CUDA capability):? (?P<capability>\d{1,2}\.\d)(?:$|[,)]|\.? |\.$)'
  - 'with CUDA capability (?P<capability>sm_\d{2,3})'
  - 'name: [\w -]+ major: (?P<capability>\d{1,2} minor: \d)'
  - '(?:Nvidia driver version|kernel reported version is|insufficient driver version|Kernel Module(?: for \w+)?):? (?P<driver><driver_release>)'
  - 'Loaded (?:runtime )?cuDNN (?:version|library:) (?P<loaded_cudnn>\d+(?:\.\d+)*)'
  - {sign: 'not compatible with the current PyTorch install|The current PyTorch install supports', set: {framework_lacks_gpu: 'the framework says so'}}
  # collect_env and its like
  - 'CUDA used to build (?:PyTorch|jaxlib) ?: (?P<cuda><cuda_release>)'
  - {sign: 'CUDA used to build PyTorch ?: (?:None|Could not collect)', set: {cpu_build: 'no CUDA was used to build it'}}
  - '(?:torch\.version\.cuda|torch cuda version|CUDA Runtime)[ .:=)''"]+(?P<cuda><cuda_release>)'
  - {sign: '^[-* ]*PyTorch(?: version)?(?: \(GPU\?\))? ?: <version>', set: {package: torch}}
  - 'Cuda compilation tools, release (?P<nvcc><cuda_release>)'
  - '(?:^CUDA runtime version ?:|CUDA compiler identification is NVIDIA|^nvcc version \.+) (?P<nvcc><cuda_release>)'
  - 'cuda(?:-|\\v)(?P<nvcc><cuda_release>)[/\\]bin[/\\]nvcc'
  - '^(?:GCC(?: version)? ?: )?(?:gcc |g\+\+ )?\([^)]+\) (?P<gcc>\d{1,2}\.\d)'
  - 'CXX compiler identification is GNU (?P<gcc>\d{1,2}\.\d)'
  - '/usr/include/c\+\+/(?P<gcc>\d{1,2})/'
  - '^jaxlib[ =:]+[\d.]+\+cuda(?P<cuda>1\d)\.'
  # conda list
  - {sign: '^(?:\[conda\] )?(?:pytorch \S+ \S*cpu\S*|cpuonly \d)', set: {cpu_build: 'conda lists the build for the CPU'}}
  - '^(?:\[conda\] )?pytorch \S+ \S*cuda(?P<cuda><cuda_release>|1\d\d)'
  - '^(?:\[conda\] |- )?pytorch-cuda[ =]+(?P<cuda><cuda_release>)'
  # pip list, pip freeze, conda list and pip's messages
  - '^Name: (?P<package>[\w.-]+): Version: <version>'
  - 'you(?:''ll)? have (?P<package>[a-z][\w.-]*) <version>'
  - {sign: '(?P<package>[a-z][\w.-]*?)-<version>', in: '^Successfully installed '}
  - {sign: '^(?:\[(?:pip3?|conda)\] )?(?P<package>[a-z][\w.-]*) <version>(?: \S*[\d_]\S*(?: [\w/-]+)?)?$'}
  - '^\[pip3?\] (?P<package>[a-z][\w.-]*)==<version>'
  - '^Requirement already satisfied: (?P<package>[a-z][\w.-]*)\S* in .*\(<version>\)$'
  - '^nvidia[-_]cuda[-_]runtime(?:[-_]cu\d+)?[ =]+(?P<cuda><cuda_release>)'
  - '^(?:\[conda\] |- )?cudatoolkit[ =]+(?P<stated_cuda><cuda_release>)'
  - {sign: 'opened dynamic library (?:libcudart\.so\.(?P<cuda><cuda_release>)|cudart64_(?P<cuda>1\d\d)\.dll)', set: {runtime: 'the program has loaded it'}}
  # The paths in a traceback
  - '-packages[/\\](?P<package>[a-z]\w*)-<version>(?:-py\d|\.dist-info|\.egg)'
  - {sign: '/PyTorch/(?P<version>\d\.\d+\.\d)-\S*CUDA-(?P<cuda><cuda_release>)', set: {package: torch}}
  - {sign: '/TensorFlow/(?P<version>\d\.\d+\.\d)-\S*CUDA-(?P<cuda><cuda_release>)', set: {package: tensorflow}}
  - 'pytorch/pytorch:\S*-cuda(?P<cuda><cuda_release>)'
  - '/lib(?:64)?/python(?P<python>[23]\.\d{1,2})/'
  - '^Python(?: version)? ?:? (?P<python>[23]\.\d{1,2})'
  - {sign: '-packages[/\\](?:jax|jaxlib)[/\\]|XlaRuntimeError|JaxRuntimeError|external/xla/xla|external/org_tensorflow|jax\._src', set: {framework_id: jax}}
  - {sign: '-packages[/\\]torch[/\\]|/aten/src/|\\aten\\src\\|/c10/|torch\.(?:cuda|\w*Error)|when calling `cu', set: {framework_id: pytorch}}
  - {sign: '-packages[/\\]tensorflow\w*[/\\]|[IWEF] tensorflow/|tensorflow\.python\.', set: {framework_id: tensorflow}}
  - {sign: 'microsoft-standard|/usr/lib/wsl/|\bWSL ?2?\b', set: {system: wsl2}}
  - {sign: '\b[C-H]:\\\w|\bWinError\b|^OS: Microsoft Windows|\bWDDM \||win_amd64|\w\.dll\b', set: {system: windows}}
  - {sign: '^OS: mac ?OS|\.dylib\b|macosx_\d', set: {system: macos}}
  - {sign: 'docker run|podman run|apptainer (?:run|exec)|singularity (?:run|exec)|nvidia-container-|nvcr\.io/|nvidia/cuda:|/compat/lib|cuda[\d.-]*/compat\b|root@[0-9a-f]{12}\b|\b(?:in|inside|using|with|on) (?:a |the |my )?(?:docker|container|kubernetes)\b|Dockerfile',
     set: {container: 'the job runs in a container'}}
  - {sign: '\bbfloat16\b|\bbf16\b', set: {bfloat16: 'the program uses bfloat16'}}
  - {sign: 'CUDA_VISIBLE_DEVICES[''"\] ]*= ?[''"]?(?P<visible_devices>-1|[1-9]\d?)\b'}
  - {sign: '\b(?:sbatch|srun|slurmstepd)\b', set: {slurm: 'the job runs under Slurm'}}
  - {sign: '^(?:\[conda\] |\[pip3?\] )?(?:numpy|setuptools|pip)(?: |==)\d', set: {package_list: 'the text lists the packages'}}

# What people write. It counts after all the above, and not at all where it gives one name two values.
prose:
  - '(?P<gpu><model>)'
  - '(?:^|[^\w/.=-]|\dx|Tesla-|NVIDIA-)(?P<gpu><data_centre>)(?:s\b|[^\w.]|\.?$)'
  - '(?:(?:GPUs?|card|显卡)<is>|\b(?:on|an?|my|with|using|use|\d ?[x*]) ?)(?P<gpu>[1-5]0[5-9]0|16[56]0)(?: ?ti|s)?\b'
  - '\b(?P<gpu>[1-5]0[5-9]0 ?(?:ti|super))\b'
  - '(?:driver|驱动)s?<is>(?P<driver><driver_release>)\b'
  - 'CUDA ?/ ?cuDNN<is>(?P<stated_cuda><cuda_release>)[\d.]*(?:[ /,&]+v?(?P<stated_cudnn>[5-9]\.\d+))?'
  - '<start>(?:pytorch-)?CUDA(?: ?toolkit)?<is>(?P<stated_cuda><cuda_release>)'
  - '<start>cuDNN<is>(?P<stated_cudnn>[5-9]\.\d+)'
  - '<start>nvcc(?: -V| --version)?<is>(?P<nvcc><cuda_release>)'
  - '<start>(?:gcc|g\+\+)(?:/compiler)?<is>(?P<gcc>\d{1,2})\b'
  - '<start>python<is>(?P<python>[23]\.\d{1,2})'
  - '\d\+cu(?P<cuda>9\d|1\d\d)\b'
  - '<start>(?P<package>(?:py)?torch|torch(?:vision|audio|text|codec)|torch[-_](?:scatter|sparse|cluster)|tensorflow(?:[-_]gpu)?|tf|keras|jax|jaxlib|numpy|protobuf|transformers|triton|xformers|flash[-_]attn|bitsandbytes|vllm|deepspeed|mmcv(?:-full)?|onnxruntime[-_]gpu|ctranslate2)<is><version>'
  - {sign: '\bWin(?:dows)? ?(?:7|10|11|Server)\b|\bon Windows\b|\b(?:OS|Platform|System)\b[^:]{0,50}:\W*Windows', set: {system: windows}}
  - {sign: '\bmac ?OS\b|\bMacBook|\bApple (?:M\d|Silicon)', set: {system: macos}}

# A sentence that has one of these says what is wanted, and not what is there.
not_facts: '\brequire[sd]?\b|depends on|\bneeds\b|only support|supported (?:on|in)|(?:built|compiled) (?:for|with|using|against)|removed in|deprecat|^(?:Collecting|Downloading|Using cached|Uninstalling|Found existing)|at least|(?:or|and) (?:newer|later|higher|above|greater)|we changed|from versions|should be|recommend|satisfies the requirement|No matching distribution|Starting (?:with|from|in)|As of |\(you have|cannot be run in|used to (?:compile|build)|does not match|mismatches|\breadme\b'

# A line like this is joined to the next, as in the form of an issue.
heading: '[#*\- ]*(?:[\w/()?,.''" -]*(?:version|GPU|memory|distribution|driver)[\w/()?,.''" -]*|Name: \S+|>>> .*__version__\)?)[*: ]*'

same_packages: {pytorch: torch, tf: tensorflow, tensorflow-gpu: tensorflow}
