#!/usr/bin/env bash
# Fetches what the checkout lacks of base, head and their history, and reviews the change.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/python.sh"

wedgewatch=$RUNNER_TEMP/wedgewatch/bin/wedgewatch
base=refs/wedgewatch/base
head=refs/wedgewatch/head
depth=201 # A review reads the last 200 changes of the base branch.

stop() {
  echo "::error title=wedgewatch::$1"
  exit 2
}

is_shallow() { [[ $(git rev-parse --is-shallow-repository) == true ]]; }

fetch() {
  git fetch --quiet --no-tags --no-recurse-submodules "$@" origin "+$wanted:$base" "+$EVENT_HEAD:$head" ||
    stop "Cannot fetch base and head. Check the base input, and that the token may read contents."
}

# Where either side's own commits end at a cut, git may find no merge base, or too old a one.
is_cut_too_short() {
  local cuts
  cuts=$(git rev-parse --git-path shallow)
  is_shallow && git rev-list "$base...$head" | grep --line-regexp --fixed-strings --file "$cuts" >/dev/null
}

configure_git() {
  local index=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$index=$1" "GIT_CONFIG_VALUE_$index=$2" GIT_CONFIG_COUNT=$((index + 1))
}

git rev-parse --git-dir >/dev/null || stop "There is no checkout here. Run actions/checkout first."

wanted=${BASE:-$EVENT_BASE}
[[ $wanted != refs/heads/ ]] || stop "This event names nothing to compare with. Set the base input."
# The push that creates the default branch has nothing before it.
[[ $wanted =~ ^0{40,}$ ]] && wanted=$EVENT_HEAD

if [[ $TOKEN ]]; then
  # The empty value drops the header that actions/checkout may have left, since two are refused.
  header=http.$GITHUB_SERVER_URL/.extraheader
  configure_git "$header" ""
  configure_git "$header" "Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')"
fi

if is_shallow; then
  fetch --depth="$depth"
  if is_cut_too_short; then fetch --unshallow; fi
else
  fetch
fi

review() { "$wedgewatch" review --base "$base" --head "$head" --format "$1"; }

if [[ $SARIF_FILE ]]; then
  mkdir -p -- "$(dirname -- "$SARIF_FILE")"
  rm -f -- "$SARIF_FILE" # The pull request may have left a link there.
  # The gate is the next run's to fail. That one finds the renders in the cache.
  review sarif >"$SARIF_FILE" || (($? == 1)) || {
    rm -f -- "$SARIF_FILE"
    exit 2
  }
fi
review github
