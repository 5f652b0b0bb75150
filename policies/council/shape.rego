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

blank(given, field) if trim_space(object.get(given, field, "")) == ""

faults(given, fields) := {fault(given, field) | some field in fields}

fault(given, field) := sprintf("has no `%s`", [field]) if {
	blank(given, field)
} else := sprintf("has `%s` %q, which is none of %s", [field, given[field], concat(", ", allowed)]) if {
	allowed := values[field]
	not given[field] in allowed
}

patch_faults(patch) := union({
	faults(patch, ["id"]),
	{"has no fragment" | count(patch.fragments) == 0},
	{"has a fragment with no `target`" | some fragment in patch.fragments; blank(fragment, "target")},
})
