package provenance

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/writ-policy/writ/adapters/packs/provenance/notes"
	"github.com/writ-policy/writ/adapters/packs/provenance/search"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/kernel/policy"
	"github.com/writ-policy/writ/kernel/policy/shape"
)

// A Passage is a part of a claim, or all of it.
type Passage struct {
	Claim *Claim
	Text  string
}

// A Query is a question, and where to look for its answer.
type Query struct {
	Question string
	// Classes are those of the claims to search. None means the mirror's.
	Classes []string
	// Passages is how many to find at most.
	Passages int
}

// Classes lists the classes of claims, the mirror's two first.
var Classes = []string{"authored-solo", "authored-dialogue", "curated", "observed", "code", "interpreted", "derived-stratum"}

// So many passages of that many bytes fit, with an answer, in the 4,096 tokens that Ollama gives a model at the least.
const (
	DefaultPassages = 6
	longestPassage  = 1500
)

func (c *Claim) whole() string {
	if c.Properties == "" {
		return c.Text
	}
	return c.Properties + "\n\n" + c.Text
}

// passages cuts a claim at headings, or failing that at paragraphs, lines, sentences or words.
func (c *Claim) passages() (passages []string) {
	text := c.whole()
	for len(text) > longestPassage {
		end := longestPassage
		for !utf8.RuneStart(text[end]) {
			end--
		}
		for _, gap := range []string{"\n#", "\n\n", "\n", ". ", " "} {
			if at := strings.LastIndex(text[:end], gap); at > longestPassage/3 {
				end = at + 1
				break
			}
		}
		passages, text = append(passages, strings.TrimSpace(text[:end])), strings.TrimSpace(text[end:])
	}
	return append(passages, text)
}

func (c *Claim) names() []string {
	return append([]string{c.Name(), strings.TrimSuffix(c.Path, path.Ext(c.Path))}, c.Aliases...)
}

// Find brings the index in a file up to date, and lists the best passages. Notes that those link to take the places
// that are left.
func (r *Reader) Find(index string, q Query, step func()) (found []Passage, err error) {
	classes := q.Classes
	if len(classes) == 0 {
		classes = Classes[:2]
	}
	if at := slices.IndexFunc(classes, func(class string) bool { return !slices.Contains(Classes, class) }); at >= 0 {
		return nil, shape.Unknown(classes[at], "a class", Classes)
	}
	take := func(hit search.Hit) {
		c := r.claim(hit.Key)
		taken := len(slices.DeleteFunc(slices.Clone(found), func(p Passage) bool { return p.Claim != c }))
		// One long note does not crowd out all others.
		if passages := c.passages(); c.IsActive() && len(found) < q.Passages && taken < (q.Passages+1)/2 && hit.Number < len(passages) {
			found = append(found, Passage{c, passages[hit.Number]})
		}
	}
	err = search.Use(index, func(x *search.Index) error {
		if err := r.catchUp(x, step); err != nil {
			return err
		}
		found = nil
		for _, hit := range x.Find(q.Question, classes, 20*q.Passages) {
			if len(found) < q.Passages {
				take(hit)
			}
		}
		for _, p := range found {
			for _, link := range notes.Links(p.Text) {
				if len(found) == q.Passages {
					return nil
				}
				if c := r.linked(x, link, classes); c != nil && !slices.ContainsFunc(found, func(p Passage) bool { return p.Claim == c }) {
					take(search.Hit{Key: c.Key})
				}
			}
		}
		return nil
	})
	return found, err
}

func (r *Reader) linked(x *search.Index, link string, classes []string) *Claim {
	for _, hit := range x.Named(link, classes, 20) {
		if c := r.claim(hit.Key); slices.ContainsFunc(c.names(), func(name string) bool { return strings.EqualFold(name, link) }) {
			return c
		}
	}
	return nil
}

// Index brings the index in a file up to date.
func (r *Reader) Index(index string, step func()) error {
	return search.Use(index, func(x *search.Index) error { return r.catchUp(x, step) })
}

// furthestBehind is how many entries of other registers a search passes over before it notes that it has.
const furthestBehind = 200

// catchUp indexes the claims that have changed. After a purge, or for another history, it starts afresh.
func (r *Reader) catchUp(x *search.Index, step func()) error {
	head := r.session.Head()
	size, root := x.Position()
	before, err := r.session.Prefix(size)
	if err != nil {
		return err
	}
	purged, err := r.changedSince(policy.Purges, size)
	if err != nil {
		return err
	}
	afresh := size == 0 || before.Root().String() != root || len(purged) > 0
	var keys []string
	if afresh {
		x.Clear()
		keys = r.facts.Names(Claims, "records")
	} else if keys, err = r.changedSince(Claims, size); err != nil {
		return err
	}
	for _, key := range keys {
		x.Remove(key)
		if c := r.claim(key); c.IsActive() || c.CopyOf != "" { // a copy stands again with its original
			x.Add(key, c.Class, strings.Join(c.names(), "\n"), c.passages())
		}
		step()
	}
	if afresh || len(keys) > 0 || head.Size-size > furthestBehind {
		x.SetPosition(head.Size, head.Root().String())
	}
	return r.failure()
}

func (r *Reader) changedSince(register string, size int64) (keys []string, err error) {
	for stored, err := range r.session.Entries(facts.Query{After: size, Containing: facts.Filter{Register: register, Verdict: facts.Pass}.Containing()}) {
		if err != nil {
			return nil, err
		}
		entry, err := facts.Decode(stored)
		if err != nil {
			return nil, err
		}
		keys = append(keys, entry.Key)
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}
