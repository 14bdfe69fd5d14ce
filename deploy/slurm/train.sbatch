#!/bin/bash -l
# An example job: sbatch train.sbatch NAME python train.py
#SBATCH --job-name=train
#SBATCH --gres=gpu:1
#SBATCH --time=60

module use "${ENVFORGE_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/envforge}/modules" || exit
module load "envforge/$1" || exit
shift

# The module leaves CUDA_VISIBLE_DEVICES as Slurm set it, whatever the manifest says.
srun "$@"
