# Packages that are better taken from another place than PyPI. docs/tables.md describes the keys.

# Under these names PyPI has another package than the one that GPU projects mean, an empty one, or none for Linux.
namesakes:
  apex:
    says: "on PyPI is a toolkit for web sites, and not NVIDIA's Apex"
    fix: >-
      write `apex @ git+https://github.com/NVIDIA/apex` under `pip`, and
      `build_switches: {apex: [APEX_CPP_EXT=1, APEX_CUDA_EXT=1]}`; or, if you mean the toolkit, add `from_pypi: [apex]`
  clip:
    says: "on PyPI manages the clipboard, and is not OpenAI's CLIP"
    fix: "write `clip @ git+https://github.com/openai/CLIP` under `pip`; or, if you mean PyPI's, add `from_pypi: [clip]`"
  nccl:
    says: "is NVIDIA's library, which PyPI does not have from NVIDIA under that name"
    fix: "take it out, and write `components: [nccl]`; PyTorch brings its own"
  nvidia-dali:
    says: "on PyPI is an empty placeholder"
    fix: "write the name for your CUDA in its place, such as `nvidia-dali-cuda120`"
  whisper:
    says: "on PyPI is Graphite's database, and not OpenAI's Whisper"
    fix: "write `openai-whisper` in its place; or, if you mean the database, add `from_pypi: [whisper]`"
  nunchaku:
    says: "on PyPI splits data into straight segments, and is not the engine for diffusion models"
    fix: "give `pip` the address of a wheel from that engine's releases; or, if you mean PyPI's, add `from_pypi: [nunchaku]`"
  kaolin:
    says: "on PyPI is an empty placeholder"
    fix: "write `kaolin @ git+https://github.com/NVIDIAGameWorks/kaolin` under `pip`"
  pytorch3d:
    says: "is compiled for one release of PyTorch. PyPI has no current one for Linux, and conda's are built for conda's own PyTorch"
    fix: "write `pytorch3d @ git+https://github.com/facebookresearch/pytorch3d@stable` under `pip` in its place, to have it built"
    conda: true
  detectron2:
    says: "is compiled for one release of PyTorch. Its authors have not put it on PyPI, and conda's are built for conda's own PyTorch"
    fix: "write `detectron2 @ git+https://github.com/facebookresearch/detectron2` under `pip` in its place, to have it built"
    conda: true
  tinycudann:
    says: "has not been put on PyPI by its authors"
    fix: "write `tinycudann @ git+https://github.com/NVlabs/tiny-cuda-nn#subdirectory=bindings/torch` under `pip`"
  nvdiffrast:
    says: "has not been put on PyPI by its authors"
    fix: "write `nvdiffrast @ git+https://github.com/NVlabs/nvdiffrast` under `pip`"

# Published wheels for Linux on x86-64. The first place that has one for a stack is named.
prebuilt:
  # From .github/workflows/publish.yml and setup.py in each release. PyTorch has had the C++11 ABI since 2.7.
  - packages: [flash-attn]
    library: pytorch
    publisher: Its maker
    key: pip
    address: "https://github.com/Dao-AILab/flash-attention/releases/download/v{version}/flash_attn-{version}+cu{cuda}torch{library}cxx11abi{abi}-cp{python}-cp{python}-linux_x86_64.whl"
    builds:
      - {library: [2.7, 2.8], cuda: 12, python: ">=3.9,<=3.13", versions: 2.8.3, words: {abi: "TRUE"}}
      - {library: [2.5, 2.6], cuda: 12, python: ">=3.9,<=3.13", versions: [2.8.3, 2.7.4.post1], words: {abi: "FALSE"}}
      - {library: 2.4, cuda: 12, python: ">=3.9,<=3.12", versions: [2.8.3, 2.7.4.post1], words: {abi: "FALSE"}}
      - {library: [2.2, 2.3], cuda: 12, python: ">=3.9,<=3.12", versions: 2.7.4.post1, words: {abi: "FALSE"}}
  # From the README in each release of torch-geometric.
  - packages: [torch-scatter, torch-sparse, torch-cluster, torch-spline-conv, pyg-lib]
    library: pytorch
    publisher: PyG
    key: find_links
    address: "https://data.pyg.org/whl/torch-{library}.0+cu{cuda}.html"
    builds:
      - {library: [2.9, 2.10], cuda: [12.6, 12.8, 13.0]}
      - {library: 2.8, cuda: [12.6, 12.8, 12.9]}
      - {library: 2.7, cuda: [11.8, 12.6, 12.8]}
      - {library: 2.6, cuda: [11.8, 12.4, 12.6]}
      - {library: [2.4, 2.5], cuda: [11.8, 12.1, 12.4], python: "<=3.12"}
      - {library: [2.1, 2.2, 2.3], cuda: [11.8, 12.1]}
      - {library: 2.0, cuda: [11.7, 11.8]}
  - packages: [torch-scatter, torch-sparse, pyg-lib]
    library: pytorch
    publisher: PyG
    key: find_links
    address: "https://data.pyg.org/whl/torch-{library}.0+cu{cuda}.html"
    builds:
      - {library: 2.12, cuda: [12.6, 13.0, 13.2]}
      - {library: 2.11, cuda: [12.6, 12.8, 13.0]}
  # From docs/en/_static/version.json in its repository.
  - packages: [mmcv]
    library: pytorch
    publisher: OpenMMLab
    key: find_links
    address: "https://download.openmmlab.com/mmcv/dist/cu{cuda}/torch{library}/index.html"
    builds:
      - {library: [2.2, 2.3, 2.4], cuda: [11.8, 12.1], python: "<=3.11", versions: 2.2.0}
      - {library: 2.1, cuda: [11.8, 12.1], python: "<=3.11", versions: [2.2.0, 2.1.0]}
      - {library: 2.0, cuda: [11.7, 11.8], python: "<=3.11", versions: [2.2.0, 2.1.0, 2.0.1, 2.0.0]}
      - {library: 1.13, cuda: [11.6, 11.7], python: "<=3.10", versions: [2.2.0, 2.1.0, 2.0.1, 2.0.0]}
      - {library: 1.12, cuda: [10.2, 11.3, 11.6], versions: [2.2.0, 2.1.0, 2.0.1, 2.0.0]}
      - {library: 1.11, cuda: [10.2, 11.3, 11.5], versions: [2.2.0, 2.1.0, 2.0.1, 2.0.0]}
      - {library: 1.10, cuda: [10.2, 11.1, 11.3], versions: [2.2.0, 2.1.0, 2.0.1, 2.0.0]}
  # From the wheels that public projects have locked. Each index has builds for several releases of PyTorch.
  - packages: [deepspeed]
    library: pytorch
    publisher: Astral
    key: indexes
    address: "https://wheels.astral.sh/simple/cu{cuda}/"
    builds:
      - {library: [2.7, 2.8, 2.9, 2.10], cuda: 12.8, python: ">=3.10,<=3.13"}
  - packages: [flash-attn, causal-conv1d, mamba-ssm]
    library: pytorch
    publisher: Astral
    key: indexes
    address: "https://wheels.astral.sh/simple/cu{cuda}/"
    builds:
      - {library: [2.9, 2.10, 2.11], cuda: [12.8, 13.0], python: ">=3.10"}
