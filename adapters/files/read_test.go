package files

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
)

var fieldTypes = map[string][]string{"cost": {"number"}, "n": {"integer"}, "tags": {"array"}, "ok": {"boolean"}}

// typed gives the register and actor, and a schema.
var typed = Options{
	Defaults: facts.Transition{Register: "r", Actor: "ann"},
	Types:    func(_, _, field string) []string { return fieldTypes[field] },
	Fields:   func(_, _ string) []string { return []string{"cost", "n", "tags", "ok", "due_date"} },
}

func collect(name string, r io.Reader, opt Options) (rows []Row, err error) {
	for row, err := range Read(name, r, opt) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// summary is each row as line:key/action{body}, then the error.
func summary(name, text string, opt Options) string {
	rows, err := collect(name, strings.NewReader(text), opt)
	var parts []string
	for _, row := range rows {
		parts = append(parts, fmt.Sprintf("%d:%s/%s%s", row.Line, row.Key, row.Action, value.Text(row.Body)))
	}
	if err != nil {
		parts = append(parts, err.Error())
	}
	return strings.Join(parts, " ")
}

// An example's want is its whole summary, or the start of it if it ends in "…".
type example struct{ text, want string }

func check(t *testing.T, name string, opt Options, examples []example) {
	t.Helper()
	for _, e := range examples {
		got := summary(name, e.text, opt)
		if start, open := strings.CutSuffix(e.want, "…"); got != e.want && (!open || !strings.HasPrefix(got, start)) {
			t.Errorf("%.200q\n got %.300s\nwant %s", e.text, got, e.want)
		}
	}
}

var twins = map[string]string{
	"f.jsonl": `{"key":7,"action":"a","at":"2027-01-02T04:04:05+01:00","body":{"on":"approve","country":"NO","due":"2027-01-02","n":2.0}}

{"k\u0065y":"é","action":"b","actor":"bob","id":9007199254740993,"body":{"n":9007199254740993,"tags":["x"]}}
`,
	"f.json": `[{"key": "7", "action": "a", "actor": null, "at": "2027-01-02T03:04:05Z",
  "body": {"on": "approve", "country": "NO", "due": "2027-01-02", "n": 2}},
 {"key": "é", "action": "b", "actor": "bob", "id": "9007199254740993", "body": {"n": 9007199254740993, "tags": ["x"]}}]`,
	"f.yaml": `{key: 7, action: a, at: 2027-01-02 03:04:05, body: {on: approve, country: NO, due: 2027-01-02, n: 2}}
---
{key: é, action: b, actor: bob, id: 9007199254740993, body: {n: 9007199254740993, tags: [x]}}`,
	"f.csv": `key,action,actor,id,at,on,country,due,n,tags
7,a,,,2027-01-02 03:04:05,approve,NO,2027-01-02,2.0,
é,b,bob,9007199254740993,,,,,9007199254740993,"[""x""]"
`,
}

func TestEveryFormatAndEncodingGivesTheSameRows(t *testing.T) {
	want := []facts.Transition{
		{Register: "r", Key: "7", Action: "a", Actor: "ann", At: time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC),
			Body: value.Object{"on": "approve", "country": "NO", "due": "2027-01-02", "n": int64(2)}},
		{Register: "r", Key: "é", Action: "b", Actor: "bob", ID: "9007199254740993",
			Body: value.Object{"n": int64(9007199254740993), "tags": []any{"x"}}},
	}
	for name, plain := range twins {
		windows := strings.ReplaceAll(plain, "\n", "\r\n")
		powerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		for _, text := range []string{plain, "\ufeff" + plain, windows, powerShell} {
			for _, name := range []string{name, "-"} {
				rows, err := collect(name, iotest.OneByteReader(strings.NewReader(text)), typed)
				if err != nil || len(rows) != 2 || rows[1].Line != 3 || rows[1].Source != name ||
					!reflect.DeepEqual([]facts.Transition{rows[0].Transition, rows[1].Transition}, want) {
					t.Errorf("%s %q: %+v, %v", name, text, rows, err)
				}
			}
		}
	}
}

func TestAFailedReadIsAnError(t *testing.T) {
	broken := errors.New("the disk failed")
	for name, text := range twins {
		if _, err := collect(name, io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken)), typed); !errors.Is(err, broken) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

const good = `{"key":"k","action":"a"}` + "\n"

var jsonExamples = []example{
	{"", ""},
	{"[]\n\n" + good, "3:k/a{}"},
	{good + `{"body":{"amount":9000,"amount":1}}`, `1:k/a{} f.json:2: the key "amount" is repeated`},
	{`{"key":"a","key":"b"}`, `f.json:1: the key "key" is repeated`},
	{good + `{"key":"k",` + "\n", "1:k/a{} f.json:2: the JSON ends too early…"},
	{"[" + good, "1:k/a{} f.json:1: the JSON ends too early…"},
	{`{"key":"k"` + "\n" + good, "f.json:2: bad JSON in the transition that starts on line 1…"},
	{"[[" + good + "]]", "f.json:1: a transition must be a JSON object…"},
	{"\nnull", "f.json:2: a transition must be a JSON object…"},
	{"{\"key\":\"caf\xe9\"}", "f.json:1: the text is not valid UTF-8…"},
	{`{"key":"k","acton":"a"}`, `f.json:1: a transition has no member "acton"; did you mean "action"?`},
	{`{"key":1.5}`, "f.json:1: key is a number; it must be text in quotes"},
	{`{"key":"k"}`, "f.json:1: action is missing"},
	{`{"body":[]}`, "f.json:1: body is a list; it must be an object"},
	{`{"signed":true}`, `f.json:1: only tests and --facts files may say "signed"…`},
	{`{"via":"hook"}`, `f.json:1: only tests and --facts files may say "via"…`},
	{`{"signed":true,"seq":1,"verdict":"pass"}`, "f.json:1: this is a line of an export; make a store from it with `writ restore`…"},
	{`{"body":{"a":` + strings.Repeat("[", 64), "f.json:1: lists and objects nest deeper than the limit of 64"},
}

func TestJSON(t *testing.T) { check(t, "f.json", typed, jsonExamples) }

var yamlExamples = []example{
	{"# nothing\n---\n", ""},
	{"%YAML 1.2\n---\n- &t {key: k, action: a}\n- {<<: *t, key: j}", "3:k/a{} 4:j/a{}"},
	{"key: k\naction: a\n---\nkey: k\nacton: a", `1:k/a{} f.yaml:5: a transition has no member "acton"…`},
	{"key: k\naction: a\nbody:\n  n: 1\n  n: 2", `f.yaml:5: the key "n" is repeated (first on line 4)`},
	{"key: 007\naction: a", "f.yaml:1: YAML reads the key 007 as the number 7; put it in quotes"},
	{"key: k\naction: caf\xe9", "f.yaml:2: the text is not valid UTF-8…"},
	{"key: k\naction: a: b", "f.yaml:2: bad YAML…"},
	{"- text", "f.yaml:1: expected a mapping…"},
}

func TestYAML(t *testing.T) { check(t, "f.yaml", typed, yamlExamples) }

func TestALongYAMLListStreams(t *testing.T) {
	const items = 9000
	item := "- <<: *t\n  id: " + strings.Repeat("i", 1000) + "\n"
	text := "- &t\n  {key: k, action: a}\n" + strings.Repeat(item, items-1) + "- key: a: b"
	rows, err := collect("f.yaml", strings.NewReader(text), typed)
	if len(text) < maxDocument || len(rows) < items-100 || !strings.HasPrefix(fmt.Sprint(err), "f.yaml:18001: bad YAML") {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for i, row := range rows {
		if row.Line != 2*i+1 || row.Key != "k" {
			t.Fatalf("row %d is %s on line %d", i, row.Key, row.Line)
		}
	}
}

func TestExportsGiveTheirPassedEntries(t *testing.T) {
	line := func(seq int, verdict string) string {
		return fmt.Sprintf(`{"seq":%d,"register":"r","key":"k","action":"a","actor":"ann","verdict":%q}`+"\n", seq, verdict)
	}
	rows, err := collect("-", strings.NewReader(line(1, "refuse")+line(2, "hold")+line(3, "pass")+good), Options{Fixture: true, Defaults: typed.Defaults})
	if err != nil || len(rows) != 2 || rows[0].Line != 3 || rows[0].Entry.Seq != 3 || rows[0].Key != "k" || rows[1].Entry != nil {
		t.Fatalf("%+v, %v", rows, err)
	}
}

// endless repeats a byte, and fails the test if too much of it is read.
type endless struct {
	*testing.T
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	if e.read += len(p); e.read > 2*maxRow {
		e.Fatal("the reader goes on past its limit")
	}
	return copy(p, strings.Repeat("x", len(p))), nil
}

func TestEndlessRowsAreRefused(t *testing.T) {
	for name, start := range map[string]string{"f.json": "\n{\"key\":\"", "f.yaml": "\nkey: ", "f.csv": "key,action\nk,\""} {
		_, err := collect(name, io.MultiReader(strings.NewReader(start), &endless{T: t}), typed)
		if text := fmt.Sprint(err); !strings.HasPrefix(text, name+":2: ") || !strings.Contains(text, "longer than") {
			t.Errorf("%s: %.200s", name, text)
		}
	}
}

func TestAPipeIsAnsweredRowByRow(t *testing.T) {
	from, to := io.Pipe()
	go func() { _, _ = to.Write([]byte(good)) }()
	patience := time.AfterFunc(10*time.Second, func() { _ = to.CloseWithError(errors.New("it waits for more")) })
	for row, err := range Read("-", from, typed) {
		if !patience.Stop() || err != nil || row.Key != "k" {
			t.Fatal(row, err)
		}
		break
	}
}

func TestFromObjectFillsInDefaults(t *testing.T) {
	opt := Options{Fixture: true, Defaults: facts.Transition{
		Register: "r", Actor: "ann", Signed: true, Body: value.Object{"a": "default", "b": "default"},
	}}
	body := value.Object{"a": nil}
	got, err := FromObject(value.Object{"key": int64(1), "action": "a", "signed": false, "via": "hook", "body": body}, opt)
	want := facts.Transition{Register: "r", Key: "1", Action: "a", Actor: "ann", Via: "hook", Body: value.Object{"a": nil, "b": "default"}}
	if err != nil || !reflect.DeepEqual(got, want) || len(body) != 1 || opt.Defaults.Body["a"] != "default" {
		t.Fatalf("%+v, %v", got, err)
	}
}

func TestUnknownFormat(t *testing.T) {
	check(t, "f", Options{Format: "xml"}, []example{{good, `f: "xml" is not a format…`}})
}

// fuzz checks that any text gives a placed error, or rows that Marshal writes and Read reads back.
func fuzz(f *testing.F, name string, seeds []example) {
	f.Add(twins[name])
	for _, seed := range seeds {
		f.Add(seed.text)
	}
	opt := typed
	opt.Fixture = true
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := collect(name, strings.NewReader(text), opt)
		if err != nil && !strings.HasPrefix(err.Error(), name+":") {
			t.Fatal(err)
		}
		for _, row := range rows {
			if len(row.Body) == 0 {
				row.Body = nil
			}
			line := string(Marshal(row.Transition))
			again, err := collect("f.jsonl", strings.NewReader(line), Options{Fixture: true})
			if err != nil || len(again) != 1 || row.Line < 1 || strings.Count(line, "\n") != 1 ||
				row.Entry == nil && !reflect.DeepEqual(again[0].Transition, row.Transition) {
				t.Fatalf("%+v came back as %+v, %v", row, again, err)
			}
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"key":"k","action":"a","after":0,"signature":"a\nb","salt":"00","via":"v","signed":true,"at":"2027-01-02T03:04:05.1Z"}`)
	fuzz(f, "f.json", jsonExamples)
}
func FuzzYAML(f *testing.F)    { fuzz(f, "f.yaml", yamlExamples) }
func FuzzTable(f *testing.F)   { fuzz(f, "f.csv", tableExamples) }
func FuzzUnnamed(f *testing.F) { fuzz(f, "-", append(yamlExamples, jsonExamples...)) }

func BenchmarkJSONLines(b *testing.B) {
	var text strings.Builder
	for i := range b.N {
		fmt.Fprintf(&text, `{"register":"tasks","key":"t%d","action":"claim","actor":"agent-%d","at":"2026-07-18T01:05:07Z"%s}`+"\n",
			i/3, i%20, []string{`,"body":{"priority":3,"blockers":[]}`, "", ""}[i%3])
	}
	b.ResetTimer()
	for _, err := range Read("f.jsonl", strings.NewReader(text.String()), Options{}) {
		if err != nil {
			b.Fatal(err)
		}
	}
}
