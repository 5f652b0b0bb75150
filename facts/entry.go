package facts

// A Verdict is the outcome of judging one transition.
type Verdict string

// The verdicts. Error means that none was reached.
const (
	Pass   Verdict = "pass"
	Hold   Verdict = "hold"
	Refuse Verdict = "refuse"
	Error  Verdict = "error"
)

// An Effect is what a rule does when it fires.
type Effect string

// The effects. A warning is reported and changes nothing; a mark is silent, for a decree to aim at.
const (
	Refuses Effect = "refuse"
	Holds   Effect = "hold"
	Warns   Effect = "warn"
	Marks   Effect = "mark"
)

// A Finding is one rule's objection.
type Finding struct {
	Rule    string `json:"rule"`
	Effect  Effect `json:"effect"`
	Message string `json:"message,omitempty"`
	// Policy is the rule's place, as file:line.
	Policy string `json:"policy"`
	// Cites lists the earlier entries that the finding rests on.
	Cites []int64 `json:"cites,omitempty"`
	Code  string  `json:"code,omitempty"`
	Ref   string  `json:"ref,omitempty"`
	// Waivable is the lowest rung that may lift it, if the rule names one.
	Waivable string `json:"waivable,omitempty"`
	// Decree names the decree that added it, and LiftedBy the one that lifted it.
	Decree   string `json:"decree,omitempty"`
	LiftedBy string `json:"lifted_by,omitempty"`
}

// Blocks reports whether the finding stands in the way of a pass.
func (f *Finding) Blocks() bool {
	return f.LiftedBy == "" && (f.Effect == Refuses || f.Effect == Holds)
}

// LiftedInVain reports whether an answer lifted one of the entry's findings, though others stopped it.
// The next answer replaces that one, so it must lift the finding too.
func (e *Entry) LiftedInVain(f *Finding, answer string) bool {
	return e.Verdict != Pass && f.LiftedBy != "" && f.LiftedBy == answer
}

// Evidence is the earlier entries that met one gate of a pass, one for each actor.
type Evidence struct {
	Gate    string  `json:"gate"`
	Entries []int64 `json:"entries"`
}

// An Entry is a transition with the verdict that it got. Its Signed says whether it counted as signed.
type Entry struct {
	Transition
	Seq      int64
	Verdict  Verdict
	Findings []Finding
	// Evidence is empty but for a pass in format 2.
	Evidence []Evidence
	// State is the record's state after a passed entry.
	State string
	// Policy is the digest of the policy that judged it.
	Policy string
	// Imported entries were folded, not judged.
	Imported bool
	// Erased says that a purge took the body, the messages and the salt.
	Erased bool
	// MessagesErased says that the purge of another key took the messages, which quoted it.
	MessagesErased bool
	// Remains is what the purge left of a passed entry's body; format 1 left nothing.
	Remains *Remains

	// The salted digests as they were stored, which outlive a purge.
	bodyDigest, messagesDigest string
}
