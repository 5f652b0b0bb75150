# The claim gate: what only the maintainer's ruling lets a patch change.
package council.claims

import data.council.shape

claim(site) if site.family in data.settings.council.claims.families

claim(site) if {
	some family in site.named_by
	family in data.settings.council.claims.families
}

claim(site) if {
	some heading in site.under
	some protected in data.settings.council.claims.headings
	wording(heading) == wording(protected)
}

claim(site) if {
	site.kind == "record"
	site.name in {"status line", "status", "formal"}
}

# A heading less its tags, link addresses and anchor, and the numbers and marks at either end.
wording(heading) := lower(regex.replace(bare, `^\PL+|[^\pL\pN]+$`, "")) if {
	bare := regex.replace(heading, `<[^>]*>|\]\([^)]*\)|\{#[^}]*\}|[*_]`, "")
}

# The maintainer's last word on a patch stands. An imported ruling is unsigned. One's own is no help either, whatever
# roles one has held since.
last_word(patch) := concat("", array.slice(array.reverse(words), 0, 1)) if {
	words := [entry.action |
		some entry in data.facts.council_rulings.history[input.body.round]
		entry.body.patch == patch
		entry.signed
		entry.actor != input.actor
		in_force(entry)
	]
}

in_force(entry) if entry.action == "decline"

# What a maintainer has admitted goes with their office, and does not come back if their name is enrolled again.
in_force(entry) if {
	actor := data.facts.actors.records[entry.actor]
	"maintainer" in actor.fields.roles
	not revoked_since(actor, entry)
}

revoked_since(actor, entry) if {
	some action, last in actor.last
	action == "revoke"
	last.seq > entry.seq
}

declined contains sprintf("the maintainer has declined patch %s; give its finding an open line", [effect.patch.id]) if {
	some effect in input.body.patches
	last_word(effect.patch) == "decline"
}

unruled contains effect if {
	some effect in input.body.patches
	last_word(effect.patch) != "rule"
}

needs_ruling(effect, deed, site) := sprintf(
	"patch %s %s the %s %q, which needs the maintainer's ruling",
	[effect.patch.id, deed, site.kind, site.name],
)

targeted contains needs_ruling(effect, "changes", placed.site) if {
	some effect in unruled
	some placed in effect.placed
	claim(placed.site)
}

# No reader would see what became of an old Decision.
targeted contains needs_ruling(effect, "changes what readers never see, under", placed.site) if {
	some effect in unruled
	some placed in effect.placed
	placed.unseen
}

declared contains needs_ruling(effect, "declares", site) if {
	some effect in unruled
	some placed in effect.placed
	some site in placed.declares
	claim(site)
}

removed contains needs_ruling(effect, "takes a line from", placed.site) if {
	some effect in unruled
	some placed in effect.placed
	placed.removes
}

disturbed contains needs_ruling(effect, "also alters or hides", site) if {
	some effect in unruled
	some site in effect.disturbs
	guarded(site)
}

guarded(site) if claim(site)

guarded(site) if site.kind == "record"

nothing_gated contains "the patch needs no ruling" if count(union({targeted, declared, removed, disturbed})) == 0

ruling_incomplete contains sprintf("the patch %s", [fault]) if {
	input.body.patch
	some fault in shape.patch_faults(input.body.patch)
}
