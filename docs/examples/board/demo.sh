#!/bin/sh
# Judges a small board in a scratch folder, with the writ that is on PATH.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/." "$scratch"
cd "$scratch"
export HOME="$scratch" XDG_CONFIG_HOME="$scratch/config" WRIT_STORE= WRIT_KEY=

show() {
	printf '\n$ %s\n' "$*"
	"$@"
}

writ init >/dev/null 2>&1
show writ test
show writ append board.jsonl || [ $? -eq 1 ] # some are refused
show writ show tasks
show writ verify
