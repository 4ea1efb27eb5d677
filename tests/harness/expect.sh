# shellcheck shell=bash
# For the tests that are shell scripts: a folder to work in, and a check. The status 4 means skipped.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# expect STATUS TEXT COMMAND...: the command must end with that status and print that text.
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  "$@" >"$work/printed" 2>&1 || status=$?
  if ((status != 0)) && grep -q -E 'no usable GPU|needs a GPU|cudaError(NoDevice|InsufficientDriver)|libcuda\.so.*cannot open' "$work/printed"; then
    skip "no usable GPU"
  fi
  # CMake folds its messages.
  if ((status != wanted)) || ! tr -s ' \n' ' ' <"$work/printed" | grep -q -F -- "$text"; then
    cat "$work/printed"
    echo "expected the status $wanted and '$text' from: $*"
    exit 1
  fi
}

skip() {
  echo "skipped: $*"
  exit 4
}
