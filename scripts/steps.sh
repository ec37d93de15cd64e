# Runs a task's steps, one after another or side by side, and says how long each took.

STEP_LOGS=target/steps
SIDE_STEPS=()

clock() { printf '%d:%02d' $(($1 / 60)) $(($1 % 60)); }

# timed NAME COMMAND...
timed() {
  local began=$SECONDS
  step "$1"
  "${@:2}"
  printf '%6s  %s\n' "$(clock $((SECONDS - began)))" "$1" | tee -a "${STEP_TIMES:-/dev/null}" >&2
}

# From here on, the steps' times are kept for `print_times`.
keep_times() {
  mkdir -p $STEP_LOGS
  STEP_TIMES=$PWD/$STEP_LOGS/times
  : >"$STEP_TIMES"
}

print_times() {
  step "Minutes and seconds for each step. Some ran side by side"
  cat "$STEP_TIMES" >&2
  printf '%6s  In all\n' "$(clock $SECONDS)" >&2
}

# beside NAME COMMAND...: starts a step, and holds its output back for `join_side_steps`.
beside() {
  local log=$STEP_LOGS/side-${#SIDE_STEPS[@]}.log
  timed "$@" &>"$log" &
  SIDE_STEPS+=("$! $log $1")
}

# Every one runs to its end, so that one run shows all that fails.
join_side_steps() {
  local side process log name
  for side in "${SIDE_STEPS[@]}"; do
    read -r process log name <<<"$side"
    wait "$process" || FAILED_STEPS+=${FAILED_STEPS:+; }$name
    cat "$log"
  done
  SIDE_STEPS=()
}
