#!/bin/bash
#SBATCH --job-name=talus
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=talus-%j.log

# One run that is longer than a job may be. Five minutes before each job's time ends, it writes a
# checkpoint and goes back into the queue.
#
#   sbatch [--cpus-per-task=N --time=TIME ...] long-run.sh SCENE [OPTION OF talus run]...

cpus=${SLURM_CPUS_PER_TASK:-1}

# The signal goes to what srun starts, and not to this script.
srun --ntasks=1 --cpus-per-task="$cpus" talus run --resume --threads="$cpus" "$@"
status=$?

# Slurm requeues nothing by itself.
if [[ $status -eq 75 ]]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
