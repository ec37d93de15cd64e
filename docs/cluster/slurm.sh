#!/usr/bin/env bash
# Searches a base as a Slurm job array, one part to each task. Its arguments are those of `lendwatt base search`:
#
#     sbatch --array=1-100 --gpus=1 slurm.sh 58 --out /shared/base-58
#
# To search some parts again, give their number in PARTS, so that each task's id is taken as its part:
#
#     PARTS=100 sbatch --array=3,7-9 --gpus=1 slurm.sh 58 --out /shared/base-58
#
# LENDWATT names the program, if it is not on the PATH.

#SBATCH --job-name=lendwatt
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@90
#SBATCH --requeue
#SBATCH --open-mode=append

KILLED=137
LEFT_EARLY=75

# Slurm sends USR1 as the time limit nears, and TERM when the job is cancelled. At either, the search saves and ends.
signal=
trap 'signal=USR1; kill -TERM "$search"' USR1
trap 'signal=TERM; kill -TERM "$search"' TERM

# A search that is killed goes on from its last second. One that keeps being killed probably lacks memory.
for _ in 1 2 3; do
  "${LENDWATT:-lendwatt}" base search --part "auto${PARTS:+/$PARTS}" "$@" &
  search=$!
  wait "$search"
  status=$?
  # A signal ends the wait before the search has ended.
  [ -z "$signal" ] || { wait "$search"; status=$?; }
  [ "$status" = $KILLED ] && [ -z "$signal" ] || break
done

# What was cancelled, or told `lendwatt stop`, stays ended.
if [ "$signal" = USR1 ] && [[ $status = "$LEFT_EARLY" || $status = "$KILLED" ]]; then
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit "$status"
