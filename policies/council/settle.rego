# A round settles at the first record after which nothing is owed.
package council.settle

import data.council.round

pass_owed contains sprintf("%s needs a reader's sound verdict", [pass]) if {
	some pass in ["grid", "eos", "linus"]
	not round.passes[pass]
}

first_owed contains sprintf("%s needs a first triage", [finding]) if {
	some finding in round.sortable
	not round.triages[finding].first
}

# A count of zero decides the round, so it must rest on two triages. It is not known until every first one is in.
second_owed contains sprintf("%s needs a second triage, by another triager", [finding]) if {
	count(pass_owed | first_owed) == 0
	count(round.foundational) == 0
	some finding in round.counted
	not round.triages[finding].second
}

third_owed contains sprintf("%s needs a third triage, by a third triager", [finding]) if {
	some finding in (round.parted & round.counted)
	not round.triages[finding].third
}

miscounted contains sprintf("the foundational count is %d", [count(round.foundational)]) if {
	input.body.foundational != count(round.foundational)
}
