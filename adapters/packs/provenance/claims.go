// Package provenance derives the provenance pack's views from the journal, and drives its steps: from a folder to
// claims, and from a question to an answer. What may be believed, cited or done is the pack's to say.
package provenance

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// The pack's registers.
const (
	Claims   = "claims"
	Contexts = "contexts"
	Effects  = "effects"
	Outputs  = "outputs"
	egress   = "egress"
	sensing  = "sensing"
)

// A Reader reads the views of one snapshot.
type Reader struct {
	session  *kernel.Session
	facts    *facts.Set
	settings Settings
	claims   map[string]*Claim
	// err is the first record that could not be read.
	err error
}

// Read runs work over a session whose policy uses the pack. If the store fails, what work has read is incomplete, so
// show it only once Read has returned nil.
func Read(s *kernel.Session, work func(*Reader) error) error {
	if !InForce(s.Policy()) {
		return errors.New("the provenance pack is not in force; add provenance to `use:` in policies/writ.yaml and run `writ ratify`")
	}
	settings, err := SettingsOf(s.Policy())
	if err != nil {
		return err
	}
	r := &Reader{session: s, facts: s.Facts(), settings: settings, claims: map[string]*Claim{}}
	err = work(r)
	return cmp.Or(r.failure(), err)
}

func (r *Reader) failure() error { return cmp.Or(r.session.Err(), r.err) }

// A Claim is a record of the claims register as it stands now.
type Claim struct {
	Key     string   `json:"key"`
	Class   string   `json:"class"`
	Title   string   `json:"title,omitempty"`
	Text    string   `json:"text"`
	Source  string   `json:"source,omitempty"`
	Parents []string `json:"parents,omitempty"`
	Depth   int64    `json:"depth"`
	// Folder and Path say where a note's file is. Properties is its front matter.
	Folder     string   `json:"folder,omitempty"`
	Path       string   `json:"path,omitempty"`
	Aliases    []string `json:"aliases,omitempty"`
	Properties string   `json:"properties,omitempty"`
	// Status is active, superseded, removed, retracted, or purged.
	Status  string `json:"status"`
	Verdict string `json:"verdict,omitempty"`
	// CopyOf is the retracted note that has the same text, and so retracts this one.
	CopyOf string `json:"copy_of,omitempty"`
	// Conclusion is the claim that superseded it.
	Conclusion string `json:"conclusion,omitempty"`
	// Contested says that a defeater is attached.
	Contested bool `json:"contested,omitzero"`
	// Defeaters and Belief are set in the views that weigh claims. A defeater is not authored, so the mirror has none.
	Defeaters []string `json:"defeaters,omitempty"`
	Belief    *Belief  `json:"belief,omitempty"`

	stated stated
	first  int64
	// depthLost says that its depth rests on a derived claim that was purged.
	depthLost bool
}

// stated is what a derived claim said of itself.
type stated struct {
	Confidence *float64 `json:"confidence"`
	Agreement  int64    `json:"agreement"`
}

// A Belief is how far a claim is borne out now, which is less than was stated once a parent has fallen.
type Belief struct {
	Grounding        float64 `json:"grounding"`
	Confidence       float64 `json:"confidence"`
	StatedConfidence float64 `json:"stated_confidence"`
}

const active = "active"

// IsAuthored reports whether the claim is in the owner's own words.
func (c *Claim) IsAuthored() bool { return strings.HasPrefix(c.Class, "authored-") }

// IsDerived reports whether the claim is an inference.
func (c *Claim) IsDerived() bool { return c.Depth > 0 }

// IsActive reports whether the claim is neither superseded, removed, retracted nor purged.
func (c *Claim) IsActive() bool { return c.Status == active }

// Name is what a citation calls the claim.
func (c *Claim) Name() string {
	if c.IsDerived() {
		return "inference:" + c.Key
	}
	return cmp.Or(c.Title, c.Key)
}

// bears reports whether a claim still supports its child. A correction may rest on the note that it corrects.
func (c *Claim) bears(child *Claim) bool {
	return c.IsActive() || c.Status == "superseded" && c.Conclusion == child.Key
}

func (r *Reader) decode(record *facts.Record, targets ...any) {
	for _, target := range targets {
		if err := value.Into(record.Fields, target); err != nil && r.err == nil {
			r.err = fmt.Errorf("the fields of %s: %w", record.Key, err)
		}
	}
}

func (r *Reader) claim(key string) *Claim {
	if known := r.claims[key]; known != nil {
		return known
	}
	record := r.facts.Record(Claims, key)
	c := &Claim{Key: key, Class: "interpreted", Status: record.State, first: record.First}
	r.claims[key] = c
	if record.Erased {
		c.Class, c.Status, c.depthLost = "unknown", "purged", record.LastOf("derive") != nil
		return c
	}
	r.decode(record, c, &c.stated)
	if c.Verdict == "" && c.IsActive() {
		c.CopyOf = r.retractedWith(c.Text)
	}
	if c.Verdict == "wrong" || c.Verdict == "noise" || c.CopyOf != "" {
		c.Status = "retracted"
	}
	c.Contested = record.LastOf("attach_defeater") != nil
	if c.Depth == 0 && c.Parents != nil {
		c.Depth = 1
		for _, parent := range r.parents(c) {
			c.Depth, c.depthLost = max(c.Depth, parent.Depth+1), c.depthLost || parent.depthLost
		}
	}
	return c
}

// retractedWith names a retracted note that has this text, if there is one.
func (r *Reader) retractedWith(text string) string {
	for _, key := range r.facts.Keys(Claims, "retracted", fmt.Sprint(utf8.RuneCountInString(text))) {
		if r.facts.Record(Claims, key).Fields["text"] == text {
			return key
		}
	}
	return ""
}

func (r *Reader) named(key string) (*Claim, error) {
	if r.facts.Record(Claims, key).Count == 0 {
		return nil, cmp.Or(r.Misnamed(key), fmt.Errorf("there is no claim %s; `writ show claims` lists them", key))
	}
	return r.claim(key), nil
}

// Misnamed is an error for a name that is no claim's key, but is what a citation calls one.
func (r *Reader) Misnamed(name string) error {
	if r.facts.Record(Claims, name).Count > 0 {
		return nil
	}
	cited := strings.Trim(name, "[] ")
	var keys []string
	for record := range r.facts.Records(Claims) {
		var names struct {
			Title   string   `json:"title"`
			Aliases []string `json:"aliases"`
		}
		r.decode(record, &names)
		if slices.ContainsFunc(append(names.Aliases, names.Title, "inference:"+record.Key), func(own string) bool { return own != "" && strings.EqualFold(own, cited) }) {
			keys = append(keys, record.Key)
		}
	}
	if keys == nil {
		return nil
	}
	return fmt.Errorf("there is no claim %s; for the one of that name, give the key %s", name, strings.Join(keys, " or "))
}

// weigh gathers a claim's defeaters, and works out its Belief from its direct parents, by today's settings.
func (r *Reader) weigh(c *Claim) *Claim {
	if c.Contested && c.Defeaters == nil {
		for _, entry := range r.facts.Record(Claims, c.Key).History() {
			if defeater, attached := entry.Body["defeater"].(string); attached {
				c.Defeaters = append(c.Defeaters, defeater)
			}
		}
	}
	if c.IsAuthored() && c.IsActive() {
		c.Belief = &Belief{Grounding: 1, Confidence: 1, StatedConfidence: 1}
	}
	if !c.IsDerived() {
		return c
	}
	_, stated := r.bound(c, (*Claim).IsAuthored) // every parent was active when it was derived
	if c.stated.Confidence != nil {
		stated = *c.stated.Confidence
	}
	grounding, bound := r.bound(c, func(parent *Claim) bool { return parent.IsAuthored() && parent.bears(c) })
	c.Belief = &Belief{Grounding: grounding, Confidence: stated, StatedConfidence: stated}
	if bound*(1+roundingMargin) < stated {
		c.Belief.Confidence = bound
	}
	return c
}

// bound gives the share of a claim's parents that count, and the most confidence that this allows.
func (r *Reader) bound(c *Claim, counts func(parent *Claim) bool) (grounding, confidence float64) {
	notes := 0
	for _, key := range c.Parents {
		if counts(r.claim(key)) {
			notes++
		}
	}
	grounding = float64(notes) / float64(max(1, len(c.Parents)))
	if c.depthLost {
		return grounding, 0
	}
	bonus := 1 + r.settings.Lambda*float64(max(1, c.stated.Agreement)-1)
	return grounding, min(1, math.Pow(r.settings.Gamma, float64(c.Depth))*grounding*bonus)
}

// roundingMargin keeps binary rounding from showing as a fall in confidence.
const roundingMargin = 1e-9

// shownIn lists the claims that the pack's index puts in a view, oldest first.
func (r *Reader) shownIn(view string) []*Claim {
	var shown []*Claim
	keys := r.facts.Keys(Claims, "view", view)
	r.facts.ReadRecordsAhead(Claims, keys)
	for _, key := range keys {
		if c := r.claim(key); c.IsActive() { // the index also lists what is purged, and copies of what is retracted
			shown = append(shown, c)
		}
	}
	slices.SortFunc(shown, func(a, b *Claim) int { return cmp.Compare(a.first, b.first) })
	return shown
}

// Mirror lists the active authored claims, oldest first.
func (r *Reader) Mirror() []*Claim { return r.shownIn("mirror") }

// An Observation is an active observed claim, or the answer to a sensing request.
type Observation struct {
	Key     string `json:"key"`
	Class   string `json:"class"`
	Source  string `json:"source,omitempty"`
	Request string `json:"request,omitempty"`
	Text    string `json:"text"`
	Error   string `json:"error,omitempty"`
}

// Observed lists the observed claims, and then the answers to requests.
func (r *Reader) Observed() []Observation {
	var seen []Observation
	for _, c := range r.shownIn("observed") {
		seen = append(seen, Observation{Key: c.Key, Class: c.Class, Source: c.Source, Text: c.Text})
	}
	for _, key := range r.facts.Keys(sensing, "state", "observed") {
		record := r.facts.Record(sensing, key)
		answer := Observation{Key: "obs-" + key, Class: "observed", Request: key, Source: "sense:" + value.Text(record.Fields["upstream"])}
		r.decode(record, &answer)
		seen = append(seen, answer)
	}
	return seen
}
