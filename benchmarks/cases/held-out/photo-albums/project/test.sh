#!/bin/bash
set -euo pipefail

diff -u expected-index.txt <(scripts/index.sh)
echo "The index is as expected."
