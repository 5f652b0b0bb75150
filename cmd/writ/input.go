package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// inputFlags type one transition, or fill in what the rows of files leave out.
type inputFlags struct {
	signerFlags
	typed      kernel.Transition
	at, body   string
	after      int64
	set, remap []string
	fileFormat string
}

func (in *inputFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&in.typed.Register, "register", "", "the register")
	flags.StringVar(&in.typed.Key, "key", "", "the record's key")
	flags.StringVar(&in.typed.Action, "action", "", "the action")
	in.signerFlags.add(cmd)
	flags.StringArrayVar(&in.set, "set", nil, "a body field: NAME=TEXT, typed by the action's schema, or NAME:=JSON (repeatable)")
	flags.StringVar(&in.body, "body", "", "body fields, as a JSON object")
	flags.StringVar(&in.typed.ID, "id", "", "an id that makes sending it again safe")
	flags.Int64Var(&in.after, "after", -1, "refuse it if its record has an entry later than this `seq`")
	flags.Lookup("after").DefValue = "0" // so that the help shows no default
	flags.StringVar(&in.at, "at", "", "the `time` of the rows that give none")
	flags.StringArrayVar(&in.remap, "map", nil, "give a table's column a meaning, as in key=COLUMN (repeatable)")
	flags.StringVar(&in.fileFormat, "input-format", "", "jsonl, json, yaml, csv or tsv, where the file's name does not tell")
}

func (in *inputFlags) columns() (map[string]string, error) {
	columns := map[string]string{}
	for _, pair := range in.remap {
		meaning, column, ok := strings.Cut(pair, "=")
		if _, repeated := columns[meaning]; !ok || repeated {
			return nil, fmt.Errorf("--map %s: give each meaning once, as in --map key=COLUMN", pair)
		}
		columns[meaning] = column
	}
	return columns, nil
}

// fixtureOptions reads history as the input is read, but takes from the flags only the register and the actor.
func (in *inputFlags) fixtureOptions(p *kernel.Policy) (files.Options, error) {
	columns, err := in.columns()
	defaults := kernel.Transition{Register: in.typed.Register, Actor: in.as}
	return files.Options{Defaults: defaults, Map: columns, Fixture: true}.TypedBy(p), err
}

func (in *inputFlags) options(p *kernel.Policy, actor string) (options files.Options, err error) {
	options = files.Options{Defaults: in.typed, Format: in.fileFormat}.TypedBy(p)
	if options.Defaults.Actor = actor; in.after != -1 {
		options.Defaults.After = &in.after
	}
	if in.at != "" {
		if options.Defaults.At, err = files.ParseTime(in.at); err != nil {
			return options, fmt.Errorf("--at: %w", err)
		}
	}
	if in.body != "" {
		if options.Defaults.Body, err = value.ParseObject([]byte(in.body)); err != nil {
			return options, fmt.Errorf(`--body takes a JSON object, such as {"priority": 2}: %w`, err)
		}
	}
	for _, pair := range in.set {
		name, _, _ := strings.Cut(pair, "=")
		name = strings.TrimSuffix(name, ":")
		if _, twice := options.Defaults.Body[name]; twice {
			return options, fmt.Errorf("--body and --set both give the field %s; give it once", name)
		}
	}
	options.Map, err = in.columns()
	return options, err
}

// rows yields the transitions of the files or, with none, the one that the flags spell. actor is the default.
func (in *inputFlags) rows(p *kernel.Policy, names []string, actor string) iter.Seq2[files.Row, error] {
	return func(yield func(files.Row, error) bool) {
		options, err := in.options(p, actor)
		if err != nil {
			yield(files.Row{}, err)
			return
		}
		rows := files.ReadAll(names, options)
		if len(names) == 0 {
			rows = func(yield func(files.Row, error) bool) { yield(typedRow(options)) }
		}
		for row, err := range rows {
			if err == nil && len(in.set) > 0 {
				row.Body, err = setFields(row.Body, in.set, func(field string) []string { return options.Types(row.Register, row.Action, field) })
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

// setFields adds the fields of NAME=TEXT and NAME:=JSON pairs that the object lacks.
func setFields(object value.Object, pairs []string, typesOf func(field string) []string) (value.Object, error) {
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

// settleStdin reads standard input to its end first, so that a slow sender never holds the writer's turn.
func (a *app) settleStdin(names []string) error {
	if info, err := os.Stdin.Stat(); !slices.Contains(names, "-") || err == nil && info.Mode().IsRegular() {
		return nil
	}
	var held spool
	a.closers = append(a.closers, &held)
	if _, err := io.Copy(&held, os.Stdin); err != nil {
		return fmt.Errorf("reading standard input: %w", err)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	go func() {
		if _, err := held.WriteTo(writer); err != nil {
			_, _ = writer.WriteString("\xff") // no text, so that a part is never taken for the whole
		}
		_ = writer.Close()
	}()
	os.Stdin = reader
	return nil
}
