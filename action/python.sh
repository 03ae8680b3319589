# shellcheck shell=bash
# setup-python's builds look for libpython where GitHub's own runners keep it, and self-hosted and
# container runners keep it elsewhere. This is for these steps alone.
LD_LIBRARY_PATH=${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH
