package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/writ-policy/writ/kernel"
	"github.com/writ-policy/writ/kernel/audit"
	"github.com/writ-policy/writ/kernel/policy"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

var rooms = policy.Bundle{"rooms.yaml": `register: rooms
actions:
  book: {from: [new], to: booked, schema: {required: [room, email], properties: {room: {type: string}, email: {type: string}}}}
indexes: {room: record.fields.room}
totals: {bookings: {by: record.fields.email, sum: 1, max: 1}}
rules:
  - id: free
    require: size(facts.rooms.index.room[input.body.room]) == 0
    message: "{{ input.body.room }} is booked by {{ facts.rooms.records[facts.rooms.index.room[input.body.room][0]].fields.email }}"`}

func bookRooms(t *testing.T, j *kt.Journal) {
	j.Expect(`rooms a book desk {"room":"north","email":"gone@example.com"}`, "pass")
	j.Expect(`rooms b book desk {"room":"south","email":"kept@example.com"}`, "pass")
	j.Expect(`rooms c book desk {"room":"north","email":"late@example.com"}`, "refuse free")
	j.Expect(`rooms d book desk {"room":"south","email":"last@example.com"}`, "refuse free")
	kt.Expect(t, j.Purge("rooms", "a"), "pass")
}

func TestAPurgeErasesTheMessagesThatQuoteIt(t *testing.T) {
	j := kt.New(t, nil, rooms)
	bookRooms(t, j)
	lines := export(t, j.Store())
	if all := strings.Join(lines, ""); strings.Contains(all, "gone@") || !strings.Contains(all, "booked by kept@") {
		t.Errorf("the export is %s", strings.Join(lines[2:], "\n"))
	}
	report, err := restore(t, lines)
	kt.Must(t, err)
	if want := []audit.Vouching{{Seq: 7, Actor: "owner", Register: "rooms", Key: "a", Since: 3}}; !slices.Equal(report.Vouched, want) {
		t.Errorf("it reports %v", report.Vouched)
	}
	if !slices.Equal(report.Unverifiable, []int64{3, 5}) {
		t.Errorf("unverifiable: %v", report.Unverifiable)
	}
	j.Expect(`rooms e book desk {"room":"east","email":"gone@example.com"}`, "refuse bookings")
}

func TestAnErasureThatNoOwnerSignedForFailsVerify(t *testing.T) {
	store, path := newFile(t)
	bookRooms(t, kt.New(t, store, rooms))
	kt.Must(t, store.Close())
	const erase = "UPDATE entries SET salt = NULL, messages = NULL, body = %s WHERE seq = %d"
	for sql, words := range map[string]string{
		fmt.Sprintf(erase, "'{}'", 3):                        "signed for",
		fmt.Sprintf(erase, "NULL", 3):                        "signed for",
		fmt.Sprintf(erase, `'{"skipped":true}'`, 3):          "signed for",
		fmt.Sprintf(erase, `replace(body, '"1"', '"0"')`, 3): "signed for",
		fmt.Sprintf(erase, "'{}'", 4):                        "no purge ordered",
		fmt.Sprintf(erase, "NULL", 6):                        "no purge ordered",
		"UPDATE entries SET messages = NULL WHERE seq = 6":   "messages are erased",
	} {
		t.Run(sql, func(t *testing.T) {
			_, err := kt.Verify(tampered(t, path, sql))
			found(t, err, -1, words)
		})
	}
}

func TestAJournalOfFormat1IsPurgedOnlyOnceItsStdIsNew(t *testing.T) {
	r := openReleased(t, "purge")
	err := r.Update(t.Context(), func(s *kernel.Session) error {
		s.SkipVerify = true
		_, err := s.Purge(r.Signers["owner"], "orders", "o2", "")
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "writ ratify") {
		t.Errorf("got %v", err)
	}
	kt.Expect(t, r.Ratify("owner", policy.Bundle{"orders.yaml": string(read(t, r.folder+"/policies/orders.yaml"))}), "pass")
	for _, key := range []string{"o1", "o2", "o3"} {
		kt.Expect(t, r.Purge("orders", key), "pass")
		r.mustAudit(t)
	}
	r.Expect(`orders o9 place ann {"team":"web","email":"new@example.com","cost":1}`, "pass")
	r.mustAudit(t)
}
