package council.report

import data.council.round
import data.council.shape

incomplete contains sprintf("the verdict %s", [fault]) if {
	some fault in shape.faults(input.body.report, ["verdict", "snapshot", "base", "verifier", "pass"])
}

finding_incomplete contains sprintf("finding %d %s", [i + 1, fault]) if {
	some i, finding in input.body.report.findings
	some fault in shape.faults(finding, ["site", "trace", "class", "kind"])
}

counted contains sprintf("the round already counts a verdict for the pass %s", [input.body.report.pass]) if {
	round.passes[input.body.report.pass]
}

counted contains sprintf("the round already counts a verdict by the verifier %s", [input.body.report.verifier]) if {
	some entry in round.passes
	entry.body.report.verifier == input.body.report.verifier
}

# A verifier's name is whatever the verdict says, so one actor could otherwise fill all three passes.
counted contains sprintf("the round already counts a verdict sent by %s", [input.actor]) if {
	input.body.report.pass != "formal"
	some entry in round.passes
	entry.actor == input.actor
}

repeated contains sprintf("the round already holds this very verdict, as %s", [key]) if {
	some key, entry in round.reports
	entry.body.report == input.body.report
}
