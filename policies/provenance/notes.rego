package provenance.notes

import data.provenance.citations
import data.provenance.text

miscited contains concat("; ", faults) if {
	found := {citation: meant(citation) | some citation in citations.cited}
	faults := array.flatten([
		citations.listed(wording.none, [name | some name, keys in found; count(keys) == 0]),
		citations.listed(wording.several, [name | some name, keys in found; count(keys) > 1]),
		citations.listed("no longer active", [name | some name, keys in found; count(keys & fallen) > 0]),
	])
	faults != []
}

# What a reader would take for a citation must be one that is checked, so nothing else may open like one.
miscited contains "it has double square brackets that are no plain citation; write each as [[name]]" if {
	rest := regex.replace(citations.written, `\[\[[^\[\]]+\]\]`, " ")
	regex.match(`[\[［][\\\p{Cf}]*[\[［]|[⟦〚]`, rest)
}

default wording := {
	"none": "no note in its frame has that name",
	"several": "several notes in its frame have that name",
}

wording := {"none": "no parent has that name", "several": "several parents have that name"} if input.action == "derive"

# An answer may cite the claims of its frame, and an inference its parents.
citable[key] := data.facts.claims.records[key] if {
	some key in offered

	# regal ignore:redundant-existence-check
	data.facts.claims.records[key]
}

offered contains key if some key in object.get(input.body, "parents", [])

# lint:ignore unguarded-read the rule runs only for a frame that passed
offered contains message.note if {
	frame := object.get(input.body, "frame", "")
	some message in data.facts.contexts.records[frame].fields.messages
	"note" in object.keys(message)
}

# Anyone chooses an inference's key and title, so neither alone cites it: it could pass for a note.
asserted[key] := note if {
	some key, note in citable
	not "parents" in object.keys(note.fields)
}

keyed[key] contains key if some key, _ in asserted

keyed[concat(":", ["inference", key])] contains key if some key in (object.keys(citable) - object.keys(asserted))

fallen contains key if {
	some key, note in citable
	note.state != "active"
}

fallen contains key if {
	some key, note in citable
	object.get(note.fields, "verdict", "") in {"wrong", "noise"}
}

fallen contains key if {
	some key, note in citable
	not "verdict" in object.keys(note.fields)
	copied := object.get(note.fields, "text", "")
	some original in data.facts.claims.index.retracted[count(copied)]
	not original in purged
	object.subset(data.facts.claims.records[original].fields, {"text": copied})
}

purged contains purge.body.key if some purge in data.facts.purges.history.claims

# A name may itself hold # or |, as "C# notes" does, so the longest reading that names a note stands.
meant(citation) := keys if {
	keys := named(citation)
	count(keys) > 0
} else := keys if {
	keys := named(regex.replace(citation, `(?s)\\?\|.*`, ""))
	count(keys) > 0
} else := named(citations.target(citation))

# A key comes before a title or a path, and those before an alias.
named(name) := object.get(keyed, name, object.get(names, text.folded(name), set()))

names := object.union(aliased, titled)

titled[text.folded(note.fields.title)] contains key if {
	some key, note in asserted
	"title" in object.keys(note.fields)
}

# Note apps link by any end of a file's path, with or without its extension.
titled[name] contains key if {
	some key, note in asserted
	"path" in object.keys(note.fields)
	steps := split(text.folded(concat("/", [object.get(note.fields, "folder", ""), note.fields.path])), "/")
	some first, _ in steps
	ending := concat("/", array.slice(steps, first, count(steps)))
	some name in {ending, regex.replace(ending, `\.[^./]+$`, "")}
}

aliased[text.folded(alias)] contains key if {
	some key, note in asserted
	some alias in object.get(note.fields, "aliases", [])
}
