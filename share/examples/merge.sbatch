#!/usr/bin/env bash
# Merges the dumps and logs that a job left in a folder, once that job has ended:
#   sbatch --dependency=afterok:JOB merge.sbatch FOLDER
#SBATCH --job-name=muster
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=16
#SBATCH --cpus-per-task=2
#SBATCH --mem-per-cpu=1G
#SBATCH --time=00:20:00
set -euo pipefail
cd "${1:?the folder of the job}"

# Lists, since the names of a large job outgrow a command line.
printf '%s\n' dump.*.mar > dumps.list
printf '%s\n' log.*.mtr > logs.list

threads=${SLURM_CPUS_PER_TASK:-1}
srun muster-mpi array merge @dumps.list -j "$threads" -o run.mar
srun muster-mpi trace merge @logs.list -j "$threads" --plan slices -o run.mtr
rm dumps.list logs.list
