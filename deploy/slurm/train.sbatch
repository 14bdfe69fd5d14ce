#!/bin/bash -l
# An example job: sbatch train.sbatch NAME python train.py
# If envforge is not on PATH, set ENVFORGE to a path that the nodes see too.
#SBATCH --job-name=train
#SBATCH --gres=gpu:1
#SBATCH --time=60

home=$("${ENVFORGE:-envforge}" config home) || exit
module use "$home/modules" || exit
# A module that was loaded where the job was submitted has that machine's stack, and would not be loaded again.
module unload envforge 2>/dev/null
module load "envforge/$1" || exit
shift

# The module leaves CUDA_VISIBLE_DEVICES as Slurm set it, whatever the manifest says.
srun "$@"
