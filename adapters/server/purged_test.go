package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/writ-policy/writ/adapters/files"
	"github.com/writ-policy/writ/adapters/remote"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/authority"
	"github.com/writ-policy/writ/kernel/policy"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

func TestATotalThatCannotCountPurgedRecordsTakesConsent(t *testing.T) {
	const orders = "register: orders\nactions: {place: {to: placed, schema: {properties: {cost: {type: integer}}}}}\n"
	s := serve(t, nil, policy.Bundle{"orders.yaml": orders}, nil)
	s.Expect(`orders a place clerk {"cost":7}`, "pass")
	kt.Expect(t, s.Purge("orders", "a"), "pass")
	p, token := kt.Load(t, policy.Bundle{"orders.yaml": orders + "totals: {spent: {sum: record.fields.cost}}\n"}), s.token("owner", "")

	var signed kernel.Transition
	kt.Must(t, s.View(t.Context(), func(session *kernel.Session) (err error) {
		signed, err = session.Sign(s.Signers["owner"], kernel.Transition{Register: kernel.Canon, Key: kernel.PolicyCanon, Action: "ratify",
			Body: value.Object{"sha256": p.Digest(), "replaces": session.Policy().Digest(), "sources": p.Bundle.Sources()}})
		return err
	}))
	s.expect(token, appending, string(files.Marshal(signed)), http.StatusOK, `"error"`, "orders/spent")
	if ds, _ := s.Append(t.Context(), signed); len(ds) != 1 || ds[0].Err == nil || !strings.Contains(ds[0].Err.Error(), "orders/spent") {
		t.Fatalf("in Go: %+v", ds)
	}

	client, err := remote.Open(s.url, token)
	kt.Must(t, err)
	journal, err := kernel.Open(t.Context(), client)
	kt.Must(t, err)
	_, err = client.(*remote.Client).Update(t.Context(), journal, func(session *kernel.Session) error {
		session.AcceptPurged = true
		return authority.Approve(session, s.Signers["owner"], kernel.PolicyCanon, p.Digest(), p.Bundle).Err
	})
	kt.Must(t, err)
	s.get("/v1/registers/orders/totals", "spent")
}
