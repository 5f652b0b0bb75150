package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// MergeBase returns the latest commit that a commit and HEAD share, or ErrNotFound.
func (r Repo) MergeBase(ctx context.Context, commit string) (string, error) {
	id, err := r.LastShared(ctx, commit, "HEAD")
	if err == nil && id == "" {
		return "", fmt.Errorf("a commit that %.12s and HEAD share: %w", commit, ErrNotFound)
	}
	return id, err
}

// A Snapshot reads the files of one commit through one git process. It follows the links that stay inside the
// repository, and is safe for use by many goroutines.
type Snapshot struct {
	commit string
	// dir is where the Repo's own folder is, and prefix its path from the top.
	dir, prefix string

	mu      sync.Mutex
	process *exec.Cmd
	ask     io.WriteCloser
	answers *bufio.Reader
}

// Snapshot opens a commit, by its full id.
func (r Repo) Snapshot(ctx context.Context, commit string) (s *Snapshot, err error) {
	s = &Snapshot{commit: commit, process: exec.CommandContext(ctx, "git", "cat-file", "--batch", "--follow-symlinks")}
	if s.prefix, err = r.line(ctx, "rev-parse", "--show-prefix"); err != nil {
		return nil, err
	}
	if s.dir, err = filepath.Abs(r.Dir); err != nil {
		return nil, err
	}
	s.process.Dir, s.process.Env = r.Dir, environment()
	if s.ask, err = s.process.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := s.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.answers = bufio.NewReader(answers)
	return s, s.process.Start()
}

// Close ends the git process.
func (s *Snapshot) Close() error { return errors.Join(s.ask.Close(), s.process.Wait()) }

// Locate turns a path of the checkout, absolute or from the Repo's folder, into one from the top. It reports
// whether that lies inside the repository.
func (s *Snapshot) Locate(name string) (string, bool) {
	if relative, err := filepath.Rel(s.dir, name); err == nil {
		name = relative
	}
	name = path.Join(s.prefix, filepath.ToSlash(name), ".")
	return name, fs.ValidPath(name)
}

// Folder is what the commit has at a path of the checkout.
func (s *Snapshot) Folder(name string) fs.FS {
	root, _ := s.Locate(name) // Open finds no file outside the repository
	return folder{s, root}
}

type folder struct {
	*Snapshot
	root string
}

func (f folder) Open(name string) (fs.File, error) {
	full := path.Join(f.root, name)
	kind, content, err := f.object(full)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	file := &object{entry: entry{name: path.Base(full), size: int64(len(content))}, Reader: bytes.NewReader(content)}
	if kind == "tree" {
		file.mode, file.entries = fs.ModeDir, parseTree(content, len(f.commit)/2)
	}
	return file, nil
}

func (s *Snapshot) object(name string) (kind string, content []byte, err error) {
	if strings.ContainsAny(name, "\r\n\x00") {
		return "", nil, errors.New("its name holds a line break")
	} else if !fs.ValidPath(name) {
		return "", nil, fs.ErrNotExist
	} else if name == "." {
		name = ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := fmt.Fprintf(s.ask, "%s:%s\n", s.commit, name); err != nil {
		return "", nil, fmt.Errorf("git cat-file: %w", err)
	}
	head, err := s.answers.ReadString('\n')
	if err != nil {
		return "", nil, fmt.Errorf("git cat-file: %w", err)
	}
	if strings.HasSuffix(head, " missing\n") {
		return "", nil, s.whyMissing(name)
	}
	words := strings.Fields(head)
	size, err := strconv.Atoi(words[len(words)-1])
	if err != nil {
		return "", nil, fmt.Errorf("git cat-file: %s", strings.TrimSpace(head))
	}
	content = make([]byte, size+1)
	if _, err := io.ReadFull(s.answers, content); err != nil {
		return "", nil, fmt.Errorf("git cat-file: %w", err)
	}
	switch kind = words[len(words)-2]; kind {
	case "blob", "tree":
		return kind, content[:size], nil
	case "notdir":
		return "", nil, fs.ErrNotExist
	}
	return "", nil, errors.New("it is a link that leads nowhere in the repository, or a submodule")
}

// whyMissing tells a path that the commit lacks from one that the clone cannot show, which git answers alike.
func (s *Snapshot) whyMissing(name string) error {
	for ; name != "." && name != ""; name = path.Dir(name) {
		file, err := Repo{Dir: s.process.Dir}.Stat(context.Background(), s.commit, name)
		switch {
		case errors.Is(err, ErrNotFound):
			continue
		case err != nil:
			return err
		case file.objectType() != "tree":
			return fmt.Errorf("this clone lacks the content of %s at %.12s; fetch it whole, and keep it out of submodules", name, s.commit)
		}
		break
	}
	return fs.ErrNotExist
}

// parseTree reads a tree object: for each entry a mode, a space, a name, a NUL and an id.
func parseTree(content []byte, idSize int) []fs.DirEntry {
	var entries []fs.DirEntry
	for len(content) > 0 {
		head, rest, _ := bytes.Cut(content, []byte{0})
		mode, name, _ := strings.Cut(string(head), " ")
		kind := map[string]fs.FileMode{"40000": fs.ModeDir, "160000": fs.ModeDir, "120000": fs.ModeSymlink}[mode]
		entries, content = append(entries, fs.FileInfoToDirEntry(entry{name: name, mode: kind})), rest[min(idSize, len(rest)):]
	}
	return entries
}

// An entry is an fs.FileInfo.
type entry struct {
	name string
	mode fs.FileMode
	size int64
}

func (e entry) Name() string      { return e.name }
func (e entry) Size() int64       { return e.size }
func (e entry) Mode() fs.FileMode { return e.mode }
func (e entry) IsDir() bool       { return e.mode.IsDir() }
func (entry) ModTime() time.Time  { return time.Time{} }
func (entry) Sys() any            { return nil }

// An object is an open file or folder.
type object struct {
	entry
	io.Reader
	entries []fs.DirEntry
}

func (o *object) Stat() (fs.FileInfo, error) { return o.entry, nil }
func (*object) Close() error                 { return nil }

func (o *object) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(o.entries) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(o.entries) {
		n = len(o.entries)
	}
	read := o.entries[:n]
	o.entries = o.entries[n:]
	return read, nil
}
