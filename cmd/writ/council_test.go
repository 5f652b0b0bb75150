package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestCouncilDemo(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("sh", "../../docs/examples/council/demo.sh").CombinedOutput()
	for _, want := range []string{"\nunsettled\n", "\ngated\n", "\n+The refunds of an order never exceed", "Council-Nonce: ", " passed, 0 failed, 0 unverifiable"} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("want %q, got %v:\n%s", want, err, out)
		}
	}
}
