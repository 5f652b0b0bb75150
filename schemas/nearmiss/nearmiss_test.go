package nearmiss

import "testing"

func TestSuggest(t *testing.T) {
	known := []string{"tasks", "limit", "amount", "key", "body", "actor", "action", "x", "cot", "cat"}
	for word, want := range map[string]string{
		"taks": "tasks", "limt": "limit", "amuont": "amount", "KEY": "key", "bdoy": "body", "acton": "action",
		"cut": "cat", "y": "", "register": "", "": "", "key": "",
	} {
		if want != "" {
			want = `; did you mean "` + want + `"?`
		}
		if got := Suggest(word, known); got != want {
			t.Errorf("Suggest(%q) = %q, want %q", word, got, want)
		}
	}
}
