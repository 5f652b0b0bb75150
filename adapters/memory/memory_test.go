package memory_test

import (
	"testing"

	"github.com/writ-policy/writ/adapters/memory"
	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(*testing.T) (facts.Store, facts.Store) {
		s := memory.New()
		return s, s
	})
}

func BenchmarkRead(b *testing.B) {
	s := memory.New()
	for b.Loop() {
		tx, err := s.Read(b.Context())
		if err != nil {
			b.Fatal(err)
		}
		tx.Rollback()
	}
}
