set -eu
export GIT_CONFIG_GLOBAL="$PWD/git.ini"
clone=$(mktemp -d)
trap 'rm -rf "$clone"' EXIT
cd "$clone"
git init -q
mkdir src
echo "retries = 3" >src/limits.txt
git add src
git commit -qm "Release"
echo "retries = 5" >src/limits.txt
git diff >fix.patch
git checkout -q -- src
git apply fix.patch
grep -q 5 src/limits.txt
