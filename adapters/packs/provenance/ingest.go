package provenance

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/writ-policy/writ/adapters/packs/provenance/notes"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// What can have happened to a note.
const (
	Added   = "added"
	Edited  = "edited"
	Renamed = "renamed"
	Removed = "removed"
)

// A Change is what one transition records of a note.
type Change struct {
	Kind string `json:"change"`
	Key  string `json:"key"`
	Path string `json:"path"`
	// Was is its path before it was renamed.
	Was        string            `json:"was,omitempty"`
	Transition kernel.Transition `json:"-"`
}

// An Ingestion is what would bring the journal in step with a folder.
type Ingestion struct {
	Changes   []Change
	Unchanged int
	Remarks   []string
	// Doubt says why this may not be the folder that its name stands for.
	Doubt error

	reader *Reader
	name   string
	taken  map[string]bool
}

// Ingest compares a folder with the notes that the journal has under its name.
func (r *Reader) Ingest(name string, folder *notes.Folder) (*Ingestion, error) {
	in := &Ingestion{reader: r, name: name, taken: map[string]bool{}}
	var known []*Claim
	keys := r.facts.Keys(Claims, "folder", name)
	r.facts.ReadRecordsAhead(Claims, keys)
	for _, key := range keys {
		if c := r.claim(key); c.Path != "" && folder.Unread[c.Path] == nil {
			known = append(known, c)
		}
	}
	pairs := r.pair(folder.Notes, known)
	for i, note := range folder.Notes {
		if err := in.record(note, pairs.claims[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", note.Path, err)
		}
	}
	present, removed := 0, 0
	for _, c := range known {
		if r.facts.Record(Claims, c.Key).State != active {
			continue
		}
		present++
		if !pairs.paired[c] {
			removed++
			in.Changes = append(in.Changes, Change{Kind: Removed, Key: c.Key, Path: c.Path, Transition: r.nextOn(c, "remove", nil)})
		}
	}
	if removed > present/2 {
		in.Doubt = fmt.Errorf("%d of the %d notes of %s are not there; if this is another folder, give it a name of its own with --name", removed, present, name)
	} else if len(known) == 0 {
		in.Doubt = r.copiedFolder(folder.Notes)
	}
	return in, nil
}

// copiedFolder notices a folder that was ingested under another name, or inside another.
func (r *Reader) copiedFolder(found []notes.Note) error {
	folders, copies := map[string]string{}, map[string]int{}
	for record := range r.facts.Records(Claims) {
		if folder, isNote := record.Fields["folder"].(string); isNote && record.State != Removed {
			folders[value.Text(record.Fields["text"])] = folder
		}
	}
	for _, note := range found {
		folder := folders[note.Text]
		copies[folder]++
		if folder != "" && copies[folder] > len(found)/2 {
			return fmt.Errorf("most of these notes are already in the journal, from the folder %s; if that was renamed, add --name %[1]q", folder)
		}
	}
	return nil
}

func (r *Reader) nextOn(c *Claim, action string, body value.Object) kernel.Transition {
	return kernel.Transition{Register: Claims, Key: c.Key, Action: action, Body: body, After: new(r.facts.Record(Claims, c.Key).Head)}
}

func (in *Ingestion) record(note notes.Note, c *Claim) error {
	r := in.reader
	isBack := c != nil && r.facts.Record(Claims, c.Key).State == Removed
	if c != nil && !isBack && c.Path == note.Path && c.Text == note.Text && c.Properties == note.Properties && slices.Equal(c.Aliases, note.Aliases) {
		in.Unchanged++
		return nil
	}
	if original := r.retractedWith(note.Text); original != "" && (c == nil || c.Verdict == "") {
		in.Remarks = append(in.Remarks, fmt.Sprintf("%s has the text of %s, which is retracted, so no answer uses it", note.Path, original))
	}
	body, err := value.ObjectOf(note)
	if err != nil {
		return err
	} else if c == nil {
		in.add(note, body)
		return nil
	}
	change := Change{Kind: Edited, Key: c.Key, Path: note.Path, Transition: r.nextOn(c, "revise", body)}
	if isBack {
		change.Kind, change.Transition.Action = Added, "restore"
	} else if c.Path != note.Path {
		change.Kind, change.Was = Renamed, c.Path
	}
	if !c.IsActive() && c.Status != Removed && c.CopyOf == "" {
		in.Remarks = append(in.Remarks, fmt.Sprintf("%s is still %s, so no answer uses it", c.Key, c.Status))
	}
	in.Changes = append(in.Changes, change)
	return nil
}

func (in *Ingestion) add(note notes.Note, body value.Object) {
	stem := keyOf(in.name + "/" + strings.TrimSuffix(note.Path, path.Ext(note.Path)))
	key := stem
	for n := 2; in.taken[key] || in.reader.facts.Record(Claims, key).Count > 0; n++ {
		if in.reader.facts.Record(Claims, key).Erased {
			in.Remarks = append(in.Remarks, fmt.Sprintf("%s is left out, since %s was purged; delete the file, or rename it to bring it in", note.Path, key))
			return
		}
		key = fmt.Sprintf("%s~%d", stem, n)
	}
	in.taken[key] = true
	body["class"], body["folder"] = "authored-solo", in.name
	in.Changes = append(in.Changes, Change{Kind: Added, Key: key, Path: note.Path, Transition: kernel.Transition{Register: Claims, Key: key, Action: "assert", Body: body}})
}

// longestStem, in bytes, leaves room in a key for a number.
const longestStem = 180

// keyOf drops what a key cannot have.
func keyOf(name string) string {
	key := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		} else if !unicode.IsPrint(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, notes.Citable(name))
	return strings.TrimSpace(strings.ToValidUTF8(key[:min(len(key), longestStem)], ""))
}
