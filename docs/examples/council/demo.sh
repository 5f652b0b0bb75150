#!/bin/sh
# Runs one round of the council on a scratch repository, and audits its commit. It needs writ, git and ssh-keygen.
set -eu
example=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CONFIG_HOME="$scratch/config" HOME="$scratch" GIT_CONFIG_NOSYSTEM=1
unset WRIT_STORE WRIT_KEY GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE

step() { printf '\n# %s\n' "$*"; }
show() { echo "\$ $*" && "$@"; }
# as ACTOR COMMAND… runs a council command, signed with that actor's key.
as() {
	actor=$1 && shift
	echo "$actor\$ writ council $*" && writ council "$@" --sign "$scratch/$actor" >"$scratch/said" && status=0 || status=$?
	cat "$scratch/said" && return $status
}
refused() { if "$@"; then echo "that should have been refused" >&2 && exit 1; fi; }
said() { grep -o "$1" "$scratch/said" | head -n 1; }

step "A page of ordinary Markdown, a gate, and a council"
git init -q -b main "$scratch/handbook" && cd "$scratch/handbook"
git config user.name editor && git config user.email editor@example.com
cp -R "$example/refunds.md" "$example/gate.sh" "$example/policies" .
echo .writ >.gitignore
writ init >/dev/null 2>&1
for member in writer:writer maintainer:maintainer grid:verifier eos:verifier linus:verifier sorter:triager checker:triager; do
	ssh-keygen -q -t ed25519 -N '' -f "$scratch/${member%:*}"
	writ actor add "${member%:*}" --public-key "$scratch/${member%:*}.pub" --role "${member#*:}"
done
show writ council adopt refunds.md
git add . && git commit -q -m "Write down the refund rules"
show writ council guard

step "Freeze the page. Three readers report on those bytes"
as writer freeze refunds.md
round=$(said 'r-[0-9a-f]\{16\}') snapshot=$(said '[0-9a-f]\{64\}') base=$(git rev-parse HEAD)
report() {
	as "$1" report "$round" - <<-JSON
		{"verdict": "$2", "snapshot": "$snapshot", "base": "$base", "verifier": "$1", "pass": "$1", "findings": [$3]}
	JSON
}
report grid holds '{"site": "Asking", "trace": "Promptly is no time.", "class": "refining", "kind": "A"}'
vague=$(said 'v-[0-9a-f.]*')
report eos holds ''
report linus counterexample '{"site": "Guarantees", "trace": "Two part refunds can exceed the price.", "class": "foundational", "kind": "A"}'
hole=$(said 'v-[0-9a-f.]*')

step "Sort the findings. Both are cured, but neither is held foundational"
triage() {
	as "$1" triage "$round" "$3" - <<-JSON
		{"role": "$2", "class": "refining", "kind": "A", "blame": "older", "side": "english", "disposition": "cure",
		 "patch": {"id": "$4", "fragments": [{"target": "heading:$4", "old": "$5", "new": "$6"}]}}
	JSON
}
sort_both() {
	triage "$1" "$2" "$vague" Asking promptly "within two working days"
	triage "$1" "$2" "$hole" Guarantees "No refund exceeds" "The refunds of an order never exceed"
}
sort_both sorter first

step "A count of zero decides the round, so it needs a second triager"
refused as writer repair "$round"
show writ council status
sort_both checker second

step "One cure changes a guarantee, which is the maintainer's"
refused as writer repair "$round"
entry=$(said 'entry [0-9]*;' | tr -dc 0-9)
show writ council queue
as maintainer rule --entry "$entry"

step "The repair lands"
as writer repair "$round"
show git --no-pager show --format='%h %cn%n%n%B'
show writ council status

step "Audit it"
show writ council audit
