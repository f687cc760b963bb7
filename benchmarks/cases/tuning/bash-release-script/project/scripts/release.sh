set -eu
here="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
source "$here/common.sh"
announce "almanac $(cat "$here/../VERSION") from ${BRANCH_NAME:-a working tree}"
