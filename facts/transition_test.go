package facts_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
)

func withBody(body value.Object) facts.Transition {
	return facts.Transition{Register: "tasks", Key: "é 1", Action: "create", Actor: "ann", Body: body}
}

func TestNormalizeRefuses(t *testing.T) {
	loop := value.Object{}
	loop["a"] = loop
	for want, change := range map[string]func(*facts.Transition){
		"register is missing":   func(t *facts.Transition) { t.Register = "" },
		"key is longer":         func(t *facts.Transition) { t.Key = strings.Repeat("k", facts.MaxName+1) },
		"a control character":   func(t *facts.Transition) { t.Action = "a\x1b[2J" },
		"white space":           func(t *facts.Transition) { t.Actor = "ann\u00a0" },
		"not valid UTF-8":       func(t *facts.Transition) { t.ID = "\xff" },
		"after is -1":           func(t *facts.Transition) { t.After = new(int64(-1)) },
		"1700 to 2200":          func(t *facts.Transition) { t.At = time.Date(2201, 6, 1, 0, 0, 0, 0, time.UTC) },
		"signature is longer":   func(t *facts.Transition) { t.Signature = strings.Repeat("s", 1<<20) },
		"NaN":                   func(t *facts.Transition) { t.Body = value.Object{"a": math.NaN()} },
		"body: ":                func(t *facts.Transition) { t.Body = loop },
		"larger than the limit": func(t *facts.Transition) { t.Body = value.Object{"a": strings.Repeat("\x00", facts.MaxBody/5)} },
	} {
		transition := withBody(nil)
		change(&transition)
		if err := transition.Normalize(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func TestTheLimitOnABodyIsExact(t *testing.T) {
	for extra := range 2 {
		transition := withBody(value.Object{"a": strings.Repeat("x", facts.MaxBody-len(`{"a":""}`)+extra)})
		if err := transition.Normalize(); (err != nil) != (extra > 0) {
			t.Errorf("%d bytes over: %v", extra, err)
		}
	}
}

func TestNormalizeConvertsACopy(t *testing.T) {
	body := value.Object{"n": 2, "whole": 2.0, "large": float64(1 << 62), "huge": 1e20, "list": []string{"a"}}
	transition := withBody(body)
	err := transition.Normalize()
	want := value.Object{"n": int64(2), "whole": int64(2), "large": int64(1 << 62), "huge": 1e20, "list": []any{"a"}}
	if err != nil || !reflect.DeepEqual(transition.Body, want) || body["n"] != 2 {
		t.Fatalf("%#v, %v", transition.Body, err)
	}
}

func TestDigestCoversTheContentAlone(t *testing.T) {
	for text, body := range map[string]value.Object{`{}`: nil, `{"n":9007199254740993}`: {"n": int64(9007199254740993)}} {
		transition := withBody(body)
		transition.ID, transition.At, transition.Via = "id", time.Now(), "hook"
		want := sha256.Sum256([]byte(`{"action":"create","actor":"ann","body":` + text + `,"key":"é 1","register":"tasks"}`))
		if got := transition.Digest(); got != fmt.Sprintf("%x", want) {
			t.Errorf("with the body %s it is %s, want %x", text, got, want)
		}
	}
}

func TestFormatTime(t *testing.T) {
	for nanoseconds, fraction := range map[int]string{0: "", 500_000_000: ".500000", 1000: ".000001", 10: ".000000010"} {
		got := facts.FormatTime(time.Date(2027, 1, 2, 4, 4, 5, nanoseconds, time.FixedZone("", 3600)))
		if want := "2027-01-02T03:04:05" + fraction + "Z"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
