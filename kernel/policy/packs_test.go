package policy_test

import (
	"testing"

	"github.com/writ-policy/writ/kernel/policy"
)

// Load trusts the shipped files, so this is where they meet its checks.
func TestShippedPacksPassEveryLoadCheck(t *testing.T) {
	own := policy.Bundle{"notes.yaml": "register: notes\nactions: {add: {}}\n"}
	sets := map[string][]string{"std": nil, "all": policy.Packs()}
	for _, pack := range policy.Packs() {
		sets[pack] = []string{pack}
	}
	for name, packs := range sets {
		t.Run(name, func(t *testing.T) {
			bundle, err := own.WithPacks(packs...)
			if err != nil {
				t.Fatal(err)
			}
			if err := policy.CheckAll(bundle); err != nil {
				t.Fatal(err)
			}
		})
	}
}
