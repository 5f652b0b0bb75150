package workspace

import (
	"path/filepath"
	"testing"

	"github.com/writ-policy/writ/kernel/policy"
)

func TestANewStdIsNoEdit(t *testing.T) {
	folder := filepath.Join("scaffold", Policies)
	bundle, err := Gather(folder)
	if err != nil {
		t.Fatal(err)
	}
	for file, edited := range map[string]bool{"std/gates.yaml": false, "tasks.yaml": true} {
		ratified := &policy.Policy{Bundle: bundle.With(file, bundle[file]+"# older\n")}
		if !Drifted(folder, ratified) || Edited(folder, ratified) != edited {
			t.Errorf("with another %s: drifted %v, edited %v", file, Drifted(folder, ratified), Edited(folder, ratified))
		}
	}
}
