package cli

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/adapters/reports"
	"github.com/writ-policy/writ/adapters/workspace"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// DigestOf returns the SHA-256 of a file or, for a folder, the digest of the policy in it.
func DigestOf(name string) (string, error) {
	file := os.Stdin
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		bundle, err := workspace.Gather(name)
		return bundle.Digest(), err
	} else if name != "-" {
		if file, err = os.Open(name); err != nil {
			return "", err
		}
		defer file.Close()
	}
	hash := sha256.New()
	_, err := io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// InputFlags give one transition on the command line, or fill in what the rows of files leave out.
type InputFlags struct {
	SignerFlags
	Typed      kernel.Transition
	At         string
	Set, Remap []string
	// Records says that the rows are records in their states.
	Records bool
	// Unjudged and Extra are those of files.Options.
	Unjudged bool
	Extra    []string

	body       string
	bodyRead   func() (value.Object, error)
	after      int64
	fileFormat string
}

func (in *InputFlags) Add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&in.Typed.Register, "register", "", "the register")
	flags.StringVar(&in.Typed.Key, "key", "", "the record's key")
	flags.StringVar(&in.Typed.Action, "action", "", "the action")
	in.SignerFlags.Add(cmd)
	flags.StringArrayVar(&in.Set, "set", nil, "a body field: NAME=TEXT, typed by the action's schema, or NAME:=JSON (repeatable)")
	flags.StringVar(&in.body, "body", "", "body fields, as a JSON object, or @FILE for one in a JSON or YAML file (@- for standard input)")
	flags.StringVar(&in.Typed.ID, "id", "", "an id that makes sending it again safe")
	flags.Int64Var(&in.after, "after", -1, "refuse it if its record has an entry later than this `seq`")
	flags.Lookup("after").DefValue = "0" // so that the help shows no default
	flags.StringVar(&in.At, "at", "", "the `time` of the rows that give none")
	flags.StringArrayVar(&in.Remap, "map", nil, "give a table's column a meaning or a field, as in key=COLUMN (repeatable)")
	flags.StringSliceVar(&in.Extra, "extra", nil, "the `names` of columns or of a body's members that are no fields, and stay in the body only")
	flags.StringVar(&in.fileFormat, "input-format", "", "jsonl, json, yaml, csv or tsv, where the file's name does not tell")
}

func (in *InputFlags) columns() (map[string]string, error) {
	columns := map[string]string{}
	for _, pair := range in.Remap {
		meaning, column, ok := strings.Cut(pair, "=")
		if _, repeated := columns[meaning]; !ok || repeated {
			return nil, fmt.Errorf("--map %s: give each meaning once, as in --map key=COLUMN", pair)
		}
		columns[meaning] = column
	}
	return columns, nil
}

func noteTitles(file string, header, count int) {
	rows := reports.Count(count, "row") + " above it are"
	if count == 1 {
		rows = "the row above it is"
	}
	fmt.Fprintf(os.Stderr, "writ: %s:%d: this is taken for the header, so %s left out\n", reports.Line(file), header, rows)
}

// FixtureOptions reads history as the input is read, but takes from the flags only the register and the actor.
func (in *InputFlags) FixtureOptions(p *kernel.Policy) (files.Options, error) {
	columns, err := in.columns()
	defaults := kernel.Transition{Register: in.Typed.Register, Actor: in.As}
	return files.Options{Defaults: defaults, Map: columns, Extra: in.Extra, Fixture: true, Titles: noteTitles}.TypedBy(p), err
}

func (in *InputFlags) Options(p *kernel.Policy, actor string) (options files.Options, err error) {
	options = files.Options{Defaults: in.Typed, Format: in.fileFormat, Records: in.Records, Unjudged: in.Unjudged, Extra: in.Extra, Titles: noteTitles}.TypedBy(p)
	options.Defaults.Actor = actor
	if in.after != -1 {
		options.Defaults.After = &in.after
	}
	if in.At != "" {
		if options.Defaults.At, err = files.ParseTime(in.At); err != nil {
			return options, fmt.Errorf("--at: %w", err)
		}
	}
	if in.body != "" {
		if options.Defaults.Body, err = in.readBody(); err != nil {
			return options, err
		}
	}
	for _, pair := range in.Set {
		name, _, _ := strings.Cut(pair, "=")
		name = strings.TrimSuffix(name, ":")
		if _, twice := options.Defaults.Body[name]; twice {
			return options, fmt.Errorf("--body and --set both give the field %s; give it once", name)
		}
	}
	options.Map, err = in.columns()
	return options, err
}

// readBody reads a file once, since it may be a pipe.
func (in *InputFlags) readBody() (value.Object, error) {
	name, isFile := strings.CutPrefix(in.body, "@")
	if !isFile {
		body, err := value.ParseObject([]byte(in.body))
		if err != nil {
			return nil, fmt.Errorf(`--body takes a JSON object, such as {"priority": 2}, or @FILE: %w`, err)
		}
		return body, nil
	}
	if in.bodyRead == nil {
		in.bodyRead = sync.OnceValues(func() (value.Object, error) { return files.ReadBody(name) })
	}
	body, err := in.bodyRead()
	if err != nil {
		return nil, fmt.Errorf("--body %s: %w", in.body, err)
	}
	return value.Clone(body), nil
}

// ReadAhead reads the file that --body names, so that no other writer waits for it.
func (in *InputFlags) ReadAhead(names []string) (err error) {
	if in.body == "@-" && slices.Contains(names, "-") {
		return errors.New("standard input cannot hold both the body and the transitions")
	}
	if in.body != "" {
		_, err = in.readBody()
	}
	return err
}

// Rows yields the transitions of the files or, with none, the one that the flags give. actor is the default.
func (in *InputFlags) Rows(p *kernel.Policy, names []string, actor string) iter.Seq2[files.Row, error] {
	return func(yield func(files.Row, error) bool) {
		options, err := in.Options(p, actor)
		if err = cmp.Or(in.ReadAhead(names), err); err != nil {
			yield(files.Row{}, err)
			return
		}
		rows := files.ReadAll(names, options)
		if len(names) == 0 {
			rows = func(yield func(files.Row, error) bool) { yield(typedRow(options)) }
		}
		for row, err := range rows {
			if err == nil && len(in.Set) > 0 {
				row.Body, err = SetFields(row.Body, in.Set, func(field string) []string { return options.Types(row.Register, row.Action, field) })
			}
			if err == nil {
				err = options.CheckFields(p, &row)
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func typedRow(options files.Options) (files.Row, error) {
	t := options.Defaults
	flags := []string{"--register", "--key", "--action", "--as"}
	var missing []string
	for i, given := range []string{t.Register, t.Key, t.Action, t.Actor} {
		if given == "" {
			missing = append(missing, flags[i])
		}
	}
	if len(missing) == len(flags) {
		return files.Row{}, errors.New("name a file of transitions (- for standard input), or type one with all of --register, --key, --action and --as")
	} else if len(missing) > 0 {
		return files.Row{}, fmt.Errorf("the transition lacks %s; give that, or name a file of transitions", strings.Join(missing, " and "))
	}
	t.Body = value.Clone(t.Body)
	return files.Row{Transition: t}, t.Normalize()
}

// SetFields adds the fields of NAME=TEXT and NAME:=JSON pairs that the object lacks.
func SetFields(object value.Object, pairs []string, typesOf func(field string) []string) (value.Object, error) {
	if object == nil {
		object = value.Object{}
	}
	var seen []string
	for _, pair := range pairs {
		name, text, ok := strings.Cut(pair, "=")
		name, isJSON := strings.CutSuffix(name, ":")
		if !ok || name == "" || slices.Contains(seen, name) {
			return nil, fmt.Errorf("%s: give each field once, as NAME=TEXT or NAME:=JSON", pair)
		}
		seen = append(seen, name)
		if _, given := object[name]; given {
			continue
		}
		var err error
		if isJSON {
			object[name], err = value.Parse([]byte(text))
		} else {
			object[name], err = files.Cell(text, typesOf(name))
		}
		if err != nil {
			return nil, fmt.Errorf("the field %s: %w", name, err)
		}
	}
	return object, nil
}
