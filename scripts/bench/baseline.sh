#!/usr/bin/env bash
# The yardstick for the runner: a careful script that mirrors two folders into a clone, commits,
# pushes, and fetches to compare. It has none of the runner's guards.
# Usage: baseline.sh CLONE TRACKER MEMORY
set -euo pipefail
clone=$1 tracker=$2 memory=$3

exec {lock}>"$clone/.git/baseline.lock"
flock --nonblock "$lock"

for folder in "$tracker" "$memory"; do
  test -n "$(ls -A "$folder")"
done
rsync --archive --delete --exclude /.git --exclude /memory "$tracker/" "$clone"
rsync --archive --delete "$memory/" "$clone/memory"

cd "$clone"
branch=$(git symbolic-ref --short HEAD)
git add --all
git diff --cached --quiet || {
  git commit --quiet --message "$(date -u +%FT%TZ)"
  git push --quiet origin "$branch"
}
git fetch --quiet origin "$branch"
test "$(git rev-parse FETCH_HEAD)" = "$(git rev-parse HEAD)"
