package value

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

// canonical maps a JSON text to its canonical form, or to part of its error after "!".
var canonical = map[string]string{
	`{"b": [1, true, null], "a": {"é": "\u00e9\n<", "z": ""}}`: `{"a":{"z":"","é":"é\n<"},"b":[1,true,null]}`,
	`{"\ud83d\ude00": 1, "\uff5e": 2}`:                         `{"～":2,"😀":1}`,

	`[2.0, 2e0, 20e-1, -0, -0.0, 0.1, 1e-7, 1e21, 1e20]`:          `[2,2,2,0,0,0.1,1e-7,1e+21,1e+20]`,
	`[9007199254740993, 9007199254740993.0, 90071992547409.93e2]`: `[9007199254740993,9007199254740993,9007199254740993]`,
	`[18446744073709551615, 1.8446744073709551615e19]`:            `[18446744073709551615,18446744073709551615]`,
	`[-9223372036854775808]`:                                      `[-9223372036854775808]`,
	`-9223372036854775809.0`:                                      `-9223372036854775808`,

	`18446744073709551616`: "!does not fit in 64 bits",
	`1e999`:                "!range of a double",
	`{"a":1,"a":2}`:        `!"a"`,
	"\"\xff\"":             "!UTF-8",
	`1 2`:                  "!follows",
	`[1`:                   "!EOF",
	``:                     "!EOF",

	strings.Repeat("1", 401):                          "!more than 400",
	strings.Repeat("[", 64) + strings.Repeat("]", 64): strings.Repeat("[", 64) + strings.Repeat("]", 64),
	strings.Repeat(`{"a":`, 65):                       "!deeper than the limit of 64",
}

func expect(t *testing.T, text string, v any, err error, want string) {
	t.Helper()
	if part, fails := strings.CutPrefix(want, "!"); fails {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%.80q gave the error %v, want %q", text, err, part)
		}
	} else if got := string(Append(nil, v)); err != nil || got != want {
		t.Errorf("%.80q gave %.200s (%v), want %s", text, got, err, want)
	}
}

func TestCanonicalForm(t *testing.T) {
	for text, want := range canonical {
		v, err := Parse([]byte(text))
		expect(t, text, v, err, want)
	}
}

func TestMeasureKnowsWhatIsNotNormal(t *testing.T) {
	loop := Object{}
	loop["a"] = loop
	for i, v := range []any{1, 2.0, uint64(2), math.NaN(), math.Inf(1), "\xff", Object{"\xff": nil}, []any{[]string{}}, loop} {
		if _, normal := Measure(v); normal {
			t.Errorf("value %d counts as normal", i)
		}
	}
}

// checkNormal holds what every reader promises of a value: it is normal, and its canonical form reads back as itself.
func checkNormal(t *testing.T, v any) {
	text := Append(nil, v)
	again, err := Parse(text)
	if size, normal := Measure(v); err != nil || !normal || size > len(text) || !reflect.DeepEqual(v, again) {
		t.Fatalf("%#v (normal: %v, size %d) reads back from %s as %#v, %v", v, normal, size, text, again, err)
	}
}

func FuzzParse(f *testing.F) {
	for text := range canonical {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := Parse([]byte(text)); err == nil {
			checkNormal(t, v)
		}
	})
}

func FuzzParseNumber(f *testing.F) {
	for _, text := range []string{"+1", "1.", ".5", "-", "1e", "9007199254740992.5", "1.8446744073709551616e19", "-9.3e18", "0e99999999"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := ParseNumber(text); err == nil {
			checkNormal(t, v)
		}
	})
}
