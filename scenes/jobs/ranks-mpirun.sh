#!/bin/bash
#SBATCH --job-name=talus
#SBATCH --ntasks=4
#SBATCH --cpus-per-task=2
#SBATCH --time=1:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=talus-%j.log

# The same as ranks-srun.sh, for an MPI that only its own mpirun can start.
#
#   sbatch [--nodes=N --ntasks=N --cpus-per-task=N ...] ranks-mpirun.sh SCENE [OPTION OF talus run]...

# Unbound, since Open MPI would give each rank one core for all its threads.
mpirun -n "$SLURM_NTASKS" --bind-to none talus run --resume "$@" &
launcher=$!

# The signal comes to this script, and mpirun passes it on. It also cuts a wait short.
trap 'kill -USR1 "$launcher"; interrupted=yes' USR1
interrupted=yes
while [[ $interrupted ]]; do
    interrupted=
    wait "$launcher"
    status=$?
done

if [[ $status -eq 75 ]]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
