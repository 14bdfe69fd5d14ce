# An envforge manifest, first written for: @HOST@.
# `envforge plan` explains what it gives, and `envforge create` installs that.
name: @NAME@
@FRAMEWORK@

# What is left out is chosen for each machine. These were the choices here. Uncomment a line to pin that version.
@PYTHON@
@CUDA@
@CUDNN@

# driver: ">=535"        # what a machine must have
# source: auto           # auto, conda-forge, wheels or nvidia
# components: [nccl]     # further components of CUDA
# pip: [jupyterlab]
# conda: [ffmpeg]
# toolchain: true        # nvcc, CUDA's headers and a C++ compiler
# settings: {memory_growth: true}
# env: {TF_GPU_ALLOCATOR: cuda_malloc_async}
# tasks: {train: python train.py}   # then: envforge task train
# notes: Free text, which `envforge info` shows.
