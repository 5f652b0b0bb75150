package policy

import (
	"flag"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/cel"
)

var writeTables = flag.Bool("write-parsed", false, "write the tables of shipped expressions and data again")

// gatherTexts finds the text of every expression that a value leads to.
func gatherTexts(v reflect.Value, seen map[[2]any]bool, texts map[string]bool) {
	switch v.Kind() {
	case reflect.Pointer:
		if key := [2]any{v.Type(), v.Pointer()}; !v.IsNil() && !seen[key] {
			seen[key] = true
			gatherTexts(v.Elem(), seen, texts)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[Expr]() {
			texts[v.FieldByName("Text").String()] = true
		}
		for i := range v.NumField() {
			gatherTexts(v.Field(i), seen, texts)
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, item := range v.Seq2() {
			gatherTexts(item, seen, texts)
		}
	default:
	}
}

// This also shows that a newer cel-go still gives the same trees.
func TestWhatIsShippedParsedIsCurrent(t *testing.T) {
	bundle, err := Bundle{}.WithPacks("warden")
	if err != nil {
		t.Fatal(err)
	}
	p, err := Load(bundle)
	if err != nil {
		t.Fatal(err)
	}
	calls, _ := p.Register("calls")
	plan, err := p.Plan("calls", "call")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]bool{}
	gatherTexts(reflect.ValueOf(struct {
		*std
		*Register
		*Plan
	}{p.std, calls, plan}), map[[2]any]bool{}, texts)
	var lines []string
	for text := range maps.Keys(texts) {
		line, err := cel.ShippedLine(text)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line)
	}
	expectTable(t, "../internal/cel/shipped.txt", lines)

	lines = nil
	for _, file := range bundle.files(dataKind) {
		source, err := bundle.document(file)
		if err != nil {
			t.Fatal(err)
		}
		data, err := source.value()
		if err != nil {
			t.Fatal(err)
		}
		if !value.Equal(data, value.MapTexts(data, p.Comparable, p.Comparable)) {
			t.Errorf("%s has a text that is not in NFC", file)
		}
		lines = append(lines, dataKey(bundle[file])+string(value.Append(nil, data)))
	}
	expectTable(t, "shipped.txt", lines)
}

func expectTable(t *testing.T, file string, lines []string) {
	slices.Sort(lines)
	want := "# Written by `make parsed`. See shipped.go." + strings.Join(lines, "") + "\n"
	if *writeTables {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(file); string(got) != want {
		t.Errorf("%s is out of date; run `make parsed`", file)
	}
}
