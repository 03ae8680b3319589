#!/usr/bin/env bash
# Installs this action's own version of wedgewatch, out of the way of the job's other steps.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/python.sh"

# Away from the checkout, where a pull request could leave a module for Python to find.
cd "$RUNNER_TEMP"
"$PYTHON" -m venv wedgewatch
wedgewatch/bin/python -m pip install --quiet --disable-pip-version-check \
  --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
wedgewatch/bin/wedgewatch tools install
