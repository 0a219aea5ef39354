#!/bin/bash
#SBATCH --job-name=talus
#SBATCH --ntasks=4
#SBATCH --cpus-per-task=2
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=talus-%j.log

# One run on MPI ranks that srun starts. Five minutes before each job's time ends, it writes a
# checkpoint and goes back into the queue.
#
#   sbatch [--nodes=N --ntasks=N --cpus-per-task=N ...] ranks-srun.sh SCENE [OPTION OF talus run]...

# `srun --mpi=list` names the kinds: Open MPI needs pmix, and MPICH mostly pmi2. With --wait,
# the death of a rank that is alone on its node ends the others.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
    --wait=30 talus run --resume "$@"
status=$?

if [[ $status -eq 75 ]]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
