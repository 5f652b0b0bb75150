package fleet

# Blockers that lead back to a task would leave it waiting for ever.
cycles contains sprintf("%s would wait for itself, through %s", [input.key, blocker.id]) if {
	some blocker in input.body.blockers
	input.key in graph.reachable(waits_for, {blocker.id})
}

cycles contains sprintf("%s would be its own ancestor, through %s", [input.key, parent]) if {
	parent := input.body.parent
	input.key in graph.reachable(parents, {parent})
}

# A closed task holds nothing up, so the graph of blockers has only the live ones.
waits_for[key] := [blocker.id | some blocker in data.facts.tasks.records[key].fields.blockers] if some key in nodes

parents[key] := [parent | parent := data.facts.tasks.records[key].fields.parent] if some key in nodes

nodes contains input.key

nodes contains key if some key in data.facts.tasks.index.linked["true"]
