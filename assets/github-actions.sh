set +e -o pipefail
pde_folder=$(mktemp -d)
export pde_folder PDE_OUTPUTS=$pde_folder/outputs PDE_RUN_ID=$GITHUB_RUN_ID PDE_ATTEMPT=0
mkdir "$PDE_OUTPUTS"
touch "$pde_folder/out" "$pde_folder/err"
# Nothing that a task prints is a command to the runner.
pde_token=pde$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$pde_token"
# input FILE VARIABLE BASE64 hands an earlier result on.
input() {
  printf %s "$3" | base64 -d > "$PDE_OUTPUTS/$1"
  [ -z "$2" ] || [ "$(wc -c < "$PDE_OUTPUTS/$1")" -gt 8192 ] || export "$2=$(cat "$PDE_OUTPUTS/$1")"
}
# work CODE COMMAND... keeps both streams, and fails unless the command exits with CODE.
work() {
  { "${@:2}" < /dev/null 2>&1 >&3 3>&- | tee "$pde_folder/err" >&2; exit "${PIPESTATUS[0]}"; } 3>&1 | tee "$pde_folder/out"
  [ "${PIPESTATUS[0]}" = "$1" ]
}
contains() { [[ $(cat "${@:2}") == *"$1"* ]]; }
has_fields() { cat "${@:2}" | jq -es "length == 1 and (.[0] | type == \"object\" and ($1 - keys == []))" > /dev/null; }
# A requirement that is not met is not tried again.
unmet() { echo "A requirement is not met." >&2; exit 97; }
# try FUNCTION ATTEMPTS PAUSE_MS TIMEOUT_SECONDS
try() {
  local left=$2 pause=$3 code
  export -f "$1" work contains has_fields unmet
  while PDE_ATTEMPT=$((PDE_ATTEMPT + 1)); timeout -k 5 "$4" bash -c "$1"; code=$?; [ $code != 0 ]; do
    [ $code != 97 ] || finish 1
    [ $code != 124 ] || echo "It timed out after $4 seconds." >&2
    [ $((--left)) -gt 0 ] || return 1
    sleep "$((pause / 1000)).$(printf %03d $((pause % 1000)))"
    pause=$((pause * 2))
  done
}
# finish CODE [skipped]
finish() {
  local result name
  result=$(head -c 65536 "$pde_folder/out"; echo .)
  for name in $PDE_SECRETS; do [ -z "${!name}" ] || result=${result//"${!name}"/***}; done
  echo "result=$(printf %s "${result%.}" | base64 | tr -d '\n')" >> "$GITHUB_OUTPUT"
  echo "outcome=${2-ended}" >> "$GITHUB_OUTPUT"
  printf '\n::%s::\n' "$pde_token"
  exit "$1"
}
