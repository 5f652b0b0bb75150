package bulk

# Each task is claimed once, and closed by its claimant at most once, so two lookups stand in for a fold.
claimant := {row.key: row.actor |
	some row in input
	row.action == "claim"
}

closed_at := {row.key: i |
	some i, row in input
	row.action == "close"
	row.actor == claimant[row.key]
}

terminal contains i if {
	some i, row in input
	closed_at[row.key] < i
}

claimant_only contains i if {
	some i, row in input
	row.action == "close"
	row.actor != claimant[row.key]
	not i in terminal
}

refusals := [count(terminal), count(claimant_only)]
