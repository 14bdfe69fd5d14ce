# What envforge knows of Python packages. docs/tables.md describes the keys.

# On PyPI these have only a source package, whose build backend downloads the real wheel from NVIDIA's index.
# The last two are such backends, and stand for every package that is built with them.
download_stubs: [tensorrt-cu11-libs, tensorrt-cu12-libs, tensorrt-cu13-libs, tensorrt-libs, tensorrt-llm,
                 nvidia-stub, wheel-stub]

# Names that people type, whose packages on PyPI are empty or only raise an error, and the packages that they mean.
wrong_names:
  pytorch: torch
  sklearn: scikit-learn
  skimage: scikit-image
  cv2: opencv-python
  opencv: opencv-python
  pil: pillow
  yaml: pyyaml

# The affected releases do not say that they need the hold, or lack a library that later wheels bring.
# It is applied only where one of them is installed.
breakages:
  - hold: protobuf<3.21
    affected: [tensorboard<2.9.1, tensorboardx<2.5.1, onnx<1.12, wandb<0.12.17, streamlit<1.10, tensorflow-hub<0.13]
    symptom: Descriptors cannot be created directly
  - hold: numpy<2
    affected: [opencv-python<4.10, opencv-python-headless<4.10, opencv-contrib-python<4.10, pandas<2.2.2, scipy<1.13,
               matplotlib<3.8.4, scikit-learn<1.4.2, scikit-image<0.23.1, h5py<3.11, pyarrow<16, onnxruntime<1.19,
               onnxruntime-gpu<1.19, pycocotools<2.0.8, faiss-cpu<1.8.1, faiss-gpu<1.8, spacy<3.8, tensorboard<2.18,
               wandb<0.17.1, imgaug, gym]
    symptom: they were built or written for NumPy 1
  - hold: numpy<2.6  # Seen with 2.22.1. The two series before it set no upper bound either.
    affected: ["tensorflow>=2.20,<2.23", "tensorflow-cpu>=2.20,<2.23"]
    symptom: object has no attribute '_tf_api_names'
  - hold: numpy<1.24
    affected: [tensorboard<2.5, librosa<0.9, networkx<2.6, scikit-learn<0.24, scikit-image<0.18, chumpy]
    symptom: module 'numpy' has no attribute 'float'
  - hold: setuptools<81
    affected: [tensorboard<2.21, pytorch-lightning<2.2, lightning<2.2, torchmetrics<0.11, librosa<0.10.1, wandb<0.16,
               imageio-ffmpeg<0.5, tensorflow-hub, clip]
    symptom: No module named 'pkg_resources'
  - hold: setuptools<70
    affected: ["torch>=1.11,<2.2.2"]
    symptom: cannot import name 'packaging' from 'pkg_resources'
  - hold: setuptools<59.6
    affected: [torch<1.11]
    symptom: module 'distutils' has no attribute 'version'
  - hold: soundfile>=0.12
    affected: [soundfile<0.12]
    symptom: sndfile library not found
  - hold: pillow<7
    affected: [torchvision<0.5]
    symptom: cannot import name 'PILLOW_VERSION'
  - hold: markupsafe<2.1
    affected: [jinja2<3]
    symptom: cannot import name 'soft_unicode'
  - hold: werkzeug<3
    affected: [flask<2.2.5]
    symptom: cannot import name 'url_quote'
  - hold: huggingface-hub<0.26
    affected: [diffusers<0.29, sentence-transformers<2.3]
    symptom: cannot import name 'cached_download'
  - hold: mmcv<2.2
    affected: ["mmdet>=3,<3.4", "mmsegmentation>=1,<1.3", mmdet3d>=1.1, mmocr>=1, mmaction2>=1]
    symptom: MMCV==2.2.0 is used but incompatible
  - hold: torchmetrics<0.8
    affected: ["pytorch-lightning>=1.3,<1.5"]
    symptom: cannot import name 'get_num_classes'

# A source package that does not build is tried again with each of these. The first still has pkg_resources.packaging;
# the second still takes use_2to3, and requirements that are not quite valid.
older_build_tools:
  - [setuptools<70]
  - [setuptools<58, wheel<0.38]

# Modules that old build scripts import without asking for them, each with its package. A build that lacks one gets it.
build_imports:
  numpy: [numpy]
  Cython: ["cython<3; python_version < '3.13'", "cython; python_version >= '3.13'"]
  pybind11: [pybind11]
  six: [six]
  packaging: [packaging]
  pip: [pip]

# What conda-forge installs with Python itself. An interpreter that has only these was solved with no `conda` list.
interpreter_packages: [
  _libgcc_mutex, _openmp_mutex, bzip2, ca-certificates, icu, ld_impl_linux-64, libexpat, libffi, libgcc, libgcc-ng, libgomp,
  liblzma, liblzma-devel, libmpdec, libnsl, libpython, libsqlite, libstdcxx, libstdcxx-ng, libuuid, libxcrypt, libzlib,
  ncurses, openssl, packaging, pip, python, python_abi, readline, setuptools, sqlite, tk, tzdata, wheel, xz, xz-gpl-tools,
  xz-tools, zlib, zstd]

editable_needs:
  hatchling: [editables]
  pdm-backend: [editables]

# From each wheel's own requirement on the library. Later releases take a range of the library's.
companions:
  - name: torchvision
    library: pytorch
    releases: {
      1.2.0: 0.4.0, 1.3.0: 0.4.1, 1.3.1: 0.4.2, 1.4.0: 0.5.0, 1.5.0: 0.6.0, 1.5.1: 0.6.1, 1.6.0: 0.7.0,
      1.7.0: 0.8.1, 1.7.1: 0.8.2, 1.8.0: 0.9.0, 1.8.1: 0.9.1, 1.9.0: 0.10.0, 1.9.1: 0.10.1, 1.10.0: 0.11.1,
      1.10.1: 0.11.2, 1.10.2: 0.11.3, 1.11.0: 0.12.0, 1.12.0: 0.13.0, 1.12.1: 0.13.1, 1.13.0: 0.14.0,
      1.13.1: 0.14.1, 2.0.0: 0.15.1, 2.0.1: 0.15.2, 2.1.0: 0.16.0, 2.1.1: 0.16.1, 2.1.2: 0.16.2, 2.2.0: 0.17.0,
      2.2.1: 0.17.1, 2.2.2: 0.17.2, 2.3.0: 0.18.0, 2.3.1: 0.18.1, 2.4.0: 0.19.0, 2.4.1: 0.19.1, 2.5.0: 0.20.0,
      2.5.1: 0.20.1, 2.6.0: 0.21.0, 2.7.0: 0.22.0, 2.7.1: 0.22.1, 2.8.0: 0.23.0, 2.9.0: 0.24.0, 2.9.1: 0.24.1,
      2.10.0: 0.25.0, 2.11.0: 0.26.0, 2.12.0: 0.27.0, 2.12.1: 0.27.1, 2.13.0: 0.28.0, 2.14.0: 0.29.0}
  - name: torchaudio
    library: pytorch
    releases: {
      1.4.0: 0.4.0, 1.5.0: 0.5.0, 1.5.1: 0.5.1, 1.6.0: 0.6.0, 1.7.0: 0.7.0, 1.7.1: 0.7.2, 1.8.0: 0.8.0,
      1.8.1: 0.8.1, 1.9.0: 0.9.0, 1.9.1: 0.9.1, 1.10.0: 0.10.0, 1.10.1: 0.10.1, 1.10.2: 0.10.2, 1.11.0: 0.11.0,
      1.12.0: 0.12.0, 1.12.1: 0.12.1, 1.13.0: 0.13.0, 1.13.1: 0.13.1, 2.0.0: 2.0.1, 2.0.1: 2.0.2, 2.1.0: 2.1.0,
      2.1.1: 2.1.1, 2.1.2: 2.1.2, 2.2.0: 2.2.0, 2.2.1: 2.2.1, 2.2.2: 2.2.2, 2.3.0: 2.3.0, 2.3.1: 2.3.1,
      2.4.0: 2.4.0, 2.4.1: 2.4.1, 2.5.0: 2.5.0, 2.5.1: 2.5.1, 2.6.0: 2.6.0, 2.7.0: 2.7.0, 2.7.1: 2.7.1,
      2.8.0: 2.8.0, 2.9.0: 2.9.0, 2.9.1: 2.9.1, 2.10.0: 2.10.0}

# The day of the first upload to PyPI; for Python, the day that its release schedule gives.
released:
  python: {
    3.6: 2016-12-23, 3.7: 2018-06-27, 3.8: 2019-10-14, 3.9: 2020-10-05, 3.10: 2021-10-04, 3.11: 2022-10-24,
    3.12: 2023-10-02, 3.13: 2024-10-07, 3.14: 2025-10-07, 3.15: 2026-10-01}
  pytorch: {
    1.0.0: 2018-12-07, 1.0.1: 2019-02-05, 1.1.0: 2019-04-30, 1.2.0: 2019-08-08, 1.3.0: 2019-10-10,
    1.3.1: 2019-11-07, 1.4.0: 2020-01-15, 1.5.0: 2020-04-21, 1.5.1: 2020-06-18, 1.6.0: 2020-07-28,
    1.7.0: 2020-10-27, 1.7.1: 2020-12-10, 1.8.0: 2021-03-04, 1.8.1: 2021-03-25, 1.9.0: 2021-06-15,
    1.9.1: 2021-09-20, 1.10.0: 2021-10-21, 1.10.1: 2021-12-15, 1.10.2: 2022-01-27, 1.11.0: 2022-03-10,
    1.12.0: 2022-06-28, 1.12.1: 2022-08-05, 1.13.0: 2022-10-28, 1.13.1: 2022-12-15, 2.0.0: 2023-03-15,
    2.0.1: 2023-05-08, 2.1.0: 2023-10-04, 2.1.1: 2023-11-15, 2.1.2: 2023-12-14, 2.2.0: 2024-01-30,
    2.2.1: 2024-02-22, 2.2.2: 2024-03-27, 2.3.0: 2024-04-24, 2.3.1: 2024-06-05, 2.4.0: 2024-07-24,
    2.4.1: 2024-09-04, 2.5.0: 2024-10-17, 2.5.1: 2024-10-29, 2.6.0: 2025-01-29, 2.7.0: 2025-04-23,
    2.7.1: 2025-06-04, 2.8.0: 2025-08-06, 2.9.0: 2025-10-15, 2.9.1: 2025-11-12, 2.10.0: 2026-01-21,
    2.11.0: 2026-03-23, 2.12.0: 2026-05-13, 2.12.1: 2026-06-17, 2.13.0: 2026-07-08, 2.14.0: 2026-09-02,
    2.14.1: 2026-09-30, 2.15.0: 2026-10-28, 2.16.0: 2026-12-17}
  tensorflow: {
    1.5.0: 2018-01-27, 1.5.1: 2018-03-20, 1.6.0: 2018-03-01, 1.7.0: 2018-03-29, 1.7.1: 2018-05-08,
    1.8.0: 2018-04-28, 1.9.0: 2018-07-12, 1.10.0: 2018-08-08, 1.10.1: 2018-08-24, 1.11.0: 2018-09-27,
    1.12.0: 2018-11-06, 1.12.2: 2019-04-18, 1.12.3: 2019-06-21, 1.13.1: 2019-02-26, 1.13.2: 2019-07-16,
    1.14.0: 2019-06-19, 1.15.0: 2019-10-16, 1.15.2: 2020-01-26, 1.15.3: 2020-05-18, 1.15.4: 2020-09-24,
    1.15.5: 2021-01-06, 2.0.0: 2019-09-30, 2.0.1: 2020-01-26, 2.0.2: 2020-05-18, 2.0.3: 2020-09-24,
    2.0.4: 2021-01-06, 2.1.0: 2020-01-08, 2.1.1: 2020-05-18, 2.1.2: 2020-09-24, 2.1.3: 2021-01-06,
    2.1.4: 2021-06-15, 2.2.0: 2020-05-07, 2.2.1: 2020-09-24, 2.2.2: 2021-01-06, 2.2.3: 2021-06-15,
    2.3.0: 2020-07-27, 2.3.1: 2020-09-24, 2.3.2: 2021-01-06, 2.3.3: 2021-06-15, 2.3.4: 2021-08-10,
    2.4.0: 2020-12-14, 2.4.1: 2021-01-21, 2.4.2: 2021-06-15, 2.4.3: 2021-08-10, 2.4.4: 2021-11-01,
    2.5.0: 2021-05-13, 2.5.1: 2021-08-10, 2.5.2: 2021-11-01, 2.5.3: 2022-02-02, 2.6.0: 2021-08-11,
    2.6.1: 2021-11-01, 2.6.2: 2021-11-04, 2.6.3: 2022-02-02, 2.6.4: 2022-05-16, 2.6.5: 2022-05-23,
    2.7.0: 2021-11-04, 2.7.1: 2022-02-02, 2.7.2: 2022-05-16, 2.7.3: 2022-05-23, 2.7.4: 2022-09-02,
    2.8.0: 2022-02-02, 2.8.1: 2022-05-16, 2.8.2: 2022-05-23, 2.8.3: 2022-09-02, 2.8.4: 2022-11-16,
    2.9.0: 2022-05-16, 2.9.1: 2022-05-23, 2.9.2: 2022-09-03, 2.9.3: 2022-11-16, 2.10.0: 2022-09-06,
    2.10.1: 2022-11-16, 2.11.0: 2022-11-18, 2.11.1: 2023-03-20, 2.12.0: 2023-03-22, 2.12.1: 2023-07-05,
    2.13.0: 2023-07-05, 2.13.1: 2023-09-26, 2.14.0: 2023-09-26, 2.14.1: 2023-11-14, 2.15.0: 2023-11-14,
    2.15.1: 2024-03-08, 2.16.1: 2024-03-09, 2.16.2: 2024-06-28, 2.17.0: 2024-07-11, 2.17.1: 2024-10-24,
    2.18.0: 2024-10-25, 2.18.1: 2025-03-12, 2.19.0: 2025-03-12, 2.19.1: 2025-08-13, 2.20.0: 2025-08-13,
    2.21.0: 2026-03-06, 2.22.0: 2026-11-30, 2.22.1: 2026-12-22}
  jax: {
    0.4.26: 2024-04-03, 0.4.27: 2024-05-07, 0.4.28: 2024-05-09, 0.4.29: 2024-06-10, 0.4.30: 2024-06-18,
    0.4.31: 2024-07-30, 0.4.33: 2024-09-16, 0.4.34: 2024-10-04, 0.4.35: 2024-10-22, 0.4.36: 2024-12-05,
    0.4.37: 2024-12-10, 0.4.38: 2024-12-17, 0.5.0: 2025-01-17, 0.5.1: 2025-02-24, 0.5.2: 2025-03-05,
    0.5.3: 2025-03-19, 0.6.0: 2025-04-17, 0.6.1: 2025-05-21, 0.6.2: 2025-06-17, 0.7.0: 2025-07-22,
    0.7.1: 2025-08-20, 0.7.2: 2025-09-16, 0.8.0: 2025-10-15, 0.8.1: 2025-11-18, 0.8.2: 2025-12-18,
    0.8.3: 2026-01-29, 0.9.0: 2026-01-20, 0.9.1: 2026-03-02, 0.9.2: 2026-03-18, 0.10.0: 2026-04-16,
    0.10.1: 2026-05-20, 0.10.2: 2026-06-17, 0.11.0: 2026-07-16, 0.11.1: 2026-08-17, 0.11.2: 2026-09-17,
    0.9.0.1: 2026-02-05, 0.12.0: 2026-10-19, 0.12.0.1: 2026-10-21, 0.12.1: 2026-11-18}

# These packages hold CUDA code that most of their users never need, so it is compiled only if a switch asks for it.
optional_cuda: [basicsr, deepspeed, dlib, fairscale, fairseq, gsplat, lightgbm, nerfacc, xgboost]

# The wheels of these use no CUDA, so locking need not download and read them.
without_cuda: [
  aiohttp, argon2-cffi-bindings, av, bcrypt, blis, brotli, cbor2, cffi, charset-normalizer, cmake, contourpy, coverage,
  cryptography, cymem, cython, debugpy, dm-tree, duckdb, faiss-cpu, fonttools, frozenlist, gensim, greenlet, grpcio, h5py,
  hf-transfer, hf-xet, httptools, imageio-ffmpeg, jiter, kiwisolver, libclang, llvmlite, lmdb, lxml, markupsafe, matplotlib,
  ml-dtypes, msgpack, msgspec, multidict, murmurhash, ninja, numba, numexpr, numpy, onnx, onnxruntime, opencv-contrib-python,
  opencv-python, opencv-python-headless, optree, orjson, pandas, pillow, polars, polars-runtime-32, preshed, propcache,
  protobuf, psutil, pyarrow, pycocotools, pycryptodome, pycryptodomex, pydantic-core, pygame, pyqt5, pyqt5-qt5, pywavelets,
  pyyaml, pyzmq, rapidfuzz, ray, rdkit, regex, rpds-py, ruff, safetensors, scikit-image, scikit-learn, scipy, sentencepiece,
  setproctitle, shapely, soundfile, soxr, spacy, sqlalchemy, srsly, statsmodels, tensorboard-data-server,
  tensorflow-io-gcs-filesystem, tensorstore, tiktoken, tokenizers, torch-c-dlpack-ext, tornado, uv, uvloop, vtk, wandb,
  watchdog, watchfiles, websockets, wrapt, xxhash, yarl, zstandard]
