package kernel_test

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"log"
	"os"

	"golang.org/x/crypto/ssh"

	"github.com/writ-policy/writ/adapters/memory"
	"github.com/writ-policy/writ/kernel"
)

func Example() {
	ctx := context.Background()
	_, private, _ := ed25519.GenerateKey(nil)
	key, _ := ssh.NewSignerFromKey(private)

	policy, err := kernel.Load(os.DirFS("testdata/policies"))
	if err != nil {
		log.Fatal(err)
	}
	// For a store that `writ init` made: sqlite.Open(".writ/journal.db"), and then kernel.Open.
	journal, err := kernel.Init(ctx, memory.New(), policy, kernel.Signer{Actor: "owner", Key: key}, "")
	if err != nil {
		log.Fatal(err)
	}
	claim := kernel.Transition{Register: "tasks", Key: "t1", Action: "claim", Actor: "ann"}
	appended, err := journal.Append(ctx, claim)
	if err != nil {
		log.Fatal(err)
	}
	checked, err := journal.Check(ctx, kernel.Transition{Register: "tasks", Key: "t1", Action: "close", Actor: "bob"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(appended[0].Verdict, appended[0].Seq)
	fmt.Println(checked[0].Verdict, checked[0].Findings[0].Message, checked[0].Findings[0].Cites)
	// Output:
	// pass 3
	// refuse t1 is claimed by ann [3]
}
