# The value sets, and what a verdict, a triage record or a patch lacks.
package council.shape

values := {
	"verdict": ["holds", "counterexample", "malformed"],
	"pass": ["grid", "eos", "linus", "formal"],
	"class": ["foundational", "refining", "rhetorical"],
	"kind": ["A", "B", "C", "D"],
	"blame": ["fresh", "older"],
	"side": ["model", "english", "both"],
	"disposition": ["cure", "route", "reject", "decline"],
	"role": ["first", "second", "third"],
}

blank(given, field) if not filled(given, field)

filled(given, field) if {
	is_string(given[field])
	trim_space(given[field]) != ""
}

faults(given, fields) := union({field_faults(given, field) | some field in fields})

field_faults(given, field) := {sprintf("has no `%s`", [field])} if {
	blank(given, field)
} else := {sprintf("has `%s` %q, which is none of %s", [field, text, concat(", ", values[field])])} if {
	values[field]
	text := object.get(given, field, "")
	not text in values[field]
} else := set()

has_fragment(patch) if {
	is_array(patch.fragments)
	count(patch.fragments) > 0
}

patch_faults(patch) := union({
	faults(patch, ["id"]),
	{"has no fragment" | not has_fragment(patch)},
	{"has a fragment with no `target`" | some fragment in patch.fragments; blank(fragment, "target")},
})
