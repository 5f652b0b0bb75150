package value

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func parseYAML(text string) (any, error) {
	var node yaml.Node
	if err := yaml.Unmarshal([]byte(text), &node); err != nil {
		return nil, err
	}
	return FromYAML(&node)
}

var yamlTwins = map[string]string{
	"{on: approve, country: NO, due: 2027-01-02, at: 12:30}":   `{"at":"12:30","country":"NO","due":"2027-01-02","on":"approve"}`,
	"[~, null, True, FALSE, yes, '1', !!str 2, 1_000, 0b1, -]": `[null,null,true,false,"yes","1","2","1_000","0b1","-"]`,
	"[010, 0o10, 0x1F, +1, 2.0, .5, 1e3, 9007199254740993]":    `[10,8,31,1,2,0.5,1000,9007199254740993]`,
	"a: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}":                    `{"a":{"x":1,"y":1},"b":{"x":1,"y":2}}`,

	"":            "null",
	"a: |\n  1":   `{"a":"1"}`,
	"a: 1\na: 2":  `!line 2: the key "a" is repeated`,
	"[1]: a":      "!a key must be text",
	".inf":        "!not a number that JSON can hold",
	"!!binary a":  "!no meaning in JSON",
	"&a [*a]":     "!deeper",
	"&a {<<: *a}": "!deeper",
}

func TestYAMLReadsAsItsJSONTwin(t *testing.T) {
	for text, want := range yamlTwins {
		v, err := parseYAML(text)
		expect(t, text, v, err, want)
	}
}

func TestAliasesCannotBlowUp(t *testing.T) {
	laughs := "- &a0 x\n"
	for i := range 9 {
		laughs += fmt.Sprintf("- &a%d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	long := strings.Repeat("x", 100_000)
	for _, text := range []string{
		laughs,
		"[&a " + long + strings.Repeat(", *a", 2000) + "]",
		"[&a " + long + strings.Repeat(", {*a : 1}", 2000) + "]",
		"[&a {x: [" + strings.Repeat("1,", 2000) + "]}" + strings.Repeat(", {<<: *a}", 2000) + "]",
	} {
		_, err := parseYAML(text)
		expect(t, text, nil, err, "!aliases expand")
	}
}

func FuzzFromYAML(f *testing.F) {
	for text := range yamlTwins {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := parseYAML(text); err == nil {
			checkNormal(t, v)
		}
	})
}
