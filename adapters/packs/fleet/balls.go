package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/policy"
)

// A Ball is a task file of the tracker balls: TOML between +++ lines, then Markdown.
type Ball struct {
	Title    string    `json:"title"`
	Claimant string    `json:"claimant"`
	Parent   string    `json:"parent"`
	Priority *int64    `json:"priority"`
	Tags     []string  `json:"tags"`
	Blockers []Blocker `json:"blockers"`

	file, body string
	// extra is the rest of the front matter.
	extra value.Object
}

// ReadBalls reads task files, or folders of them, by id.
func ReadBalls(names []string) (map[string]*Ball, error) {
	balls := map[string]*Ball{}
	for _, name := range names {
		files, err := taskFiles(name)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			id := strings.TrimSuffix(filepath.Base(file), ".md")
			if other := balls[id]; other != nil && other.file != file {
				return nil, fmt.Errorf("%s and %s are both the task %s", other.file, file, id)
			}
			if balls[id], err = readBall(file); err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	return balls, nil
}

func taskFiles(name string) (files []string, err error) {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return []string{name}, err
	}
	if info, err := os.Stat(filepath.Join(name, "tasks")); err == nil && info.IsDir() {
		name = filepath.Join(name, "tasks")
	}
	entries, err := os.ReadDir(name)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".md") {
			files = append(files, filepath.Join(name, entry.Name()))
		}
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no task file, ID.md", name)
	}
	return files, err
}

func readBall(file string) (*Ball, error) {
	raw, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	source, err := policy.Text(raw)
	if err != nil {
		return nil, err
	}
	rest, opens := strings.CutPrefix(source+"\n", "+++\n")
	front, body, closes := strings.Cut("\n"+rest, "\n+++\n")
	if !opens || !closes {
		return nil, errors.New("it does not start with TOML between two +++ lines")
	}
	var members map[string]any
	if err := toml.Unmarshal([]byte(front), &members); err != nil {
		if fault := new(toml.DecodeError); errors.As(err, &fault) {
			line, _ := fault.Position()
			return nil, &value.LineError{Line: line, Err: err}
		}
		return nil, err
	}
	ball := &Ball{file: file, body: strings.TrimSpace(body)}
	if ball.extra, err = value.ObjectOf(members); err != nil {
		return nil, err
	}
	_, hasCreated := members["created"].(int64)
	_, hasUpdated := members["updated"].(int64)
	switch {
	case members["id"] != nil || members["body"] != nil:
		return nil, errors.New("id and body are not keys of a task file: the id is its name, and the body follows the TOML")
	case members["title"] == nil || !hasCreated || !hasUpdated:
		return nil, errors.New("it needs a title, and created and updated in whole seconds")
	}
	err = value.Into(ball.extra, ball)
	for _, key := range []string{"title", "claimant", "priority", "tags"} {
		delete(ball.extra, key)
	}
	return ball, err
}

// Imported counts what an import did.
type Imported struct {
	Created int `json:"created"`
	Claimed int `json:"claimed"`
	// Skipped tasks were on the board already.
	Skipped int `json:"skipped"`
}

// An importer puts tasks on the board through the same rules as any others.
type importer struct {
	// anchor has the fields that every new task gets.
	anchor value.Object

	Imported
	session *kernel.Session
	signer  kernel.Signer
	project string
	waiting map[string]*Ball
	// late are the updates that name a task which was still being made: the links that may close a cycle.
	late   []kernel.Transition
	making map[string]bool
}

// Import creates the tasks that the board does not have. After an error the caller must not commit.
func (m Machine) Import(ctx context.Context, s *kernel.Session, signer kernel.Signer, balls map[string]*Ball, project string) (Imported, error) {
	if err := InForce(s); err != nil {
		return Imported{}, err
	}
	im := &importer{session: s, signer: signer, project: project, waiting: maps.Clone(balls), making: map[string]bool{}}
	im.anchor = m.Anchor(ctx, s.Policy(), kernel.Transition{Register: Tasks, Action: "create"}).Body
	for _, id := range slices.Sorted(maps.Keys(balls)) {
		if err := im.add(id); err != nil {
			return im.Imported, err
		}
	}
	for _, update := range im.late {
		if err := im.submit(balls[update.Key], update); err != nil {
			return im.Imported, err
		}
	}
	return im.Imported, nil
}

// add makes a task after those that it names.
func (im *importer) add(id string) error {
	ball := im.waiting[id]
	delete(im.waiting, id)
	if ball == nil {
		return nil
	}
	if im.exists(id) {
		im.Skipped++
		return nil
	}
	im.making[id] = true
	defer delete(im.making, id)
	links, isLate, err := im.links(ball)
	if err != nil {
		return err
	}
	body, err := value.ObjectOf(value.Object{"title": ball.Title, "body": ball.body, "priority": ball.Priority, "tags": ball.Tags, "extra": ball.extra})
	if im.project != "" && err == nil {
		body["project"] = im.project
	}
	steps := []kernel.Transition{{Key: id, Action: "create", Body: policy.Overlay(body, im.anchor)}}
	// The claim comes before the links, since a task may have been given a blocker after it was claimed.
	im.Created++
	if ball.Claimant != "" {
		im.Claimed++
		steps = append(steps, kernel.Transition{Key: id, Action: "claim", Actor: ball.Claimant})
	}
	update := kernel.Transition{Key: id, Action: "update", Body: links}
	if isLate {
		im.late = append(im.late, update)
	} else if len(links) > 0 {
		steps = append(steps, update)
	}
	for _, step := range steps {
		if err == nil {
			err = im.submit(ball, step)
		}
	}
	return err
}

// links leaves out a task that is nowhere: balls closes one by deleting its file. extra keeps the links as they were.
func (im *importer) links(ball *Ball) (links value.Object, isLate bool, err error) {
	links = value.Object{}
	stands := func(id string) bool {
		err, isLate = cmp.Or(err, im.add(id)), isLate || im.making[id]
		return im.making[id] || im.exists(id)
	}
	if ball.Parent != "" && stands(ball.Parent) {
		links["parent"] = ball.Parent
	}
	var blockers []any
	for _, b := range ball.Blockers {
		if b.ID == "" || b.On == "" {
			return nil, false, fmt.Errorf("%s: a blocker needs an id and an on", ball.file)
		}
		if (b.On == "claim" || b.On == "close") && stands(b.ID) {
			blockers = append(blockers, value.Object{"id": b.ID, "on": b.On})
			links["blockers"] = blockers
		}
	}
	return links, isLate, err
}

func (im *importer) exists(id string) bool { return im.session.Facts().Record(Tasks, id).Count > 0 }

func (im *importer) submit(ball *Ball, t kernel.Transition) error {
	t.Register = Tasks
	signer := im.signer
	if t.Actor != "" && t.Actor != signer.Actor {
		signer = kernel.Signer{Actor: t.Actor}
	}
	if err := objection(new(im.session.SubmitSigned(signer, t))); err != nil {
		return fmt.Errorf("%s: %w", ball.file, err)
	}
	return nil
}
