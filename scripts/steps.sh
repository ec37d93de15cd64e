# Runs a task's steps, one after another or side by side, and says how long each took.

STEP_LOGS=target/steps
SIDE_STEPS=()
HAS_FAILED_STEP=false

clock() { printf '%d:%02d' $(($1 / 60)) $(($1 % 60)); }

# Begins the list that `conclude` prints.
keep_times() {
  rm -rf $STEP_LOGS
  mkdir -p $STEP_LOGS
}

# timed NAME COMMAND...
timed() {
  local began=$SECONDS
  step "$1"
  "${@:2}"
  printf '%6s  %s\n' "$(clock $((SECONDS - began)))" "$1" | tee -a $STEP_LOGS/times >&2
}

# beside COMMAND...: starts it, and holds its output back for `join_side_steps`.
beside() {
  local log=$STEP_LOGS/${#SIDE_STEPS[@]}.log
  echo "A step has begun, whose output goes to $log until it ends." >&2
  # Job control gives it a process group, which Ctrl-C here can end whole.
  set -m
  "$@" </dev/null &>"$log" &
  set +m
  SIDE_STEPS+=("$!")
  trap 'kill -- "${SIDE_STEPS[@]/#/-}" 2>/dev/null' EXIT
}

# Each runs to its end, so that one run shows all that fails.
join_side_steps() {
  local place
  for place in "${!SIDE_STEPS[@]}"; do
    wait "${SIDE_STEPS[place]}" || HAS_FAILED_STEP=true
    cat "$STEP_LOGS/$place.log"
  done
  trap - EXIT
  SIDE_STEPS=()
}

conclude() {
  step "Minutes and seconds for each step that passed"
  cat $STEP_LOGS/times >&2
  printf '%6s  In all\n' "$(clock $SECONDS)" >&2
  ! $HAS_FAILED_STEP || fail "A step has failed. Its output is above."
}
