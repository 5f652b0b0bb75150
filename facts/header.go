package facts

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/writ-policy/writ/facts/value"
)

// SaltSize is the length of a salt in bytes.
const SaltSize = 16

// A header is the part of an entry that no purge erases. Its JSON text, with the members in this order and
// the empty ones left out, is the entry's Merkle leaf. In place of the body and the findings' messages it holds
// their salted digests: the SHA-256 of the salt followed by their canonical JSON, in hex.
type header struct {
	Seq            int64      `json:"seq"`
	At             time.Time  `json:"at"`
	Register       string     `json:"register"`
	Key            string     `json:"key"`
	Action         string     `json:"action"`
	Actor          string     `json:"actor"`
	ID             string     `json:"id"`
	After          *int64     `json:"after"`
	Via            string     `json:"via"`
	Signed         bool       `json:"signed"`
	Signature      string     `json:"signature"`
	Imported       bool       `json:"imported"`
	Verdict        Verdict    `json:"verdict"`
	State          string     `json:"state"`
	Policy         string     `json:"policy"`
	Evidence       []Evidence `json:"evidence"`
	BodyDigest     string     `json:"body_digest"`
	MessagesDigest string     `json:"messages_digest"`
	Findings       []Finding  `json:"findings"`
}

func (h *header) entry() *Entry {
	return &Entry{
		Transition: Transition{
			Register: h.Register, Key: h.Key, Action: h.Action, Actor: h.Actor, ID: h.ID, At: h.At,
			After: h.After, Via: h.Via, Signed: h.Signed, Signature: h.Signature,
		},
		Seq: h.Seq, Verdict: h.Verdict, Findings: h.Findings, State: h.State, Policy: h.Policy,
		Evidence: h.Evidence, Imported: h.Imported, bodyDigest: h.BodyDigest, messagesDigest: h.MessagesDigest,
	}
}

// appendHeader writes the header up to its digests. It is spelled out, since its bytes are hashed.
func (e *Entry) appendHeader(dst []byte) []byte {
	dst = strconv.AppendInt(append(dst, `{"seq":`...), e.Seq, 10)
	dst = append(appendTime(append(dst, `,"at":"`...), e.At), '"')
	dst = appendMember(dst, `,"register":`, e.Register)
	dst = appendMember(dst, `,"key":`, e.Key)
	dst = appendMember(dst, `,"action":`, e.Action)
	dst = appendMember(dst, `,"actor":`, e.Actor)
	dst = appendMember(dst, `,"id":`, e.ID)
	if e.After != nil {
		dst = strconv.AppendInt(append(dst, `,"after":`...), *e.After, 10)
	}
	dst = appendMember(dst, `,"via":`, e.Via)
	dst = strconv.AppendBool(append(dst, `,"signed":`...), e.Signed)
	dst = appendMember(dst, `,"signature":`, e.Signature)
	if e.Imported {
		dst = append(dst, `,"imported":true`...)
	}
	dst = appendMember(dst, `,"verdict":`, string(e.Verdict))
	dst = appendMember(dst, `,"state":`, e.State)
	return appendEvidence(appendMember(dst, `,"policy":`, e.Policy), e.Evidence)
}

func appendEvidence(dst []byte, evidence []Evidence) []byte {
	for i, met := range evidence {
		dst = append(dst, opening(i, `,"evidence":[`)...)
		dst = value.AppendString(append(dst, `{"gate":`...), met.Gate)
		dst = append(appendSeqs(append(dst, `,"entries":`...), met.Entries), '}')
	}
	if len(evidence) > 0 {
		dst = append(dst, ']')
	}
	return dst
}

func appendSeqs(dst []byte, seqs []int64) []byte {
	dst = append(dst, '[')
	for i, seq := range seqs {
		dst = strconv.AppendInt(append(dst, opening(i, "")...), seq, 10)
	}
	return append(dst, ']')
}

func appendMember(dst []byte, name, text string) []byte {
	if text == "" {
		return dst
	}
	return value.AppendString(append(dst, name...), text)
}

// AppendFindings writes findings as a JSON array.
func AppendFindings(dst []byte, findings []Finding) []byte {
	return appendFindings(dst, findings, true)
}

func appendFindings(dst []byte, findings []Finding, withMessages bool) []byte {
	dst = append(dst, '[')
	for i := range findings {
		f := &findings[i]
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = value.AppendString(append(dst, `{"rule":`...), f.Rule)
		dst = appendMember(dst, `,"effect":`, string(f.Effect))
		if withMessages {
			dst = appendMember(dst, `,"message":`, f.Message)
		}
		dst = appendMember(dst, `,"policy":`, f.Policy)
		dst = appendSeqs(append(dst, `,"cites":`...), f.Cites)
		dst = appendMember(dst, `,"code":`, f.Code)
		dst = appendMember(dst, `,"ref":`, f.Ref)
		dst = appendMember(dst, `,"waivable":`, f.Waivable)
		dst = appendMember(dst, `,"decree":`, f.Decree)
		dst = append(appendMember(dst, `,"lifted_by":`, f.LiftedBy), '}')
	}
	return append(dst, ']')
}

func (e *Entry) appendMessages(dst []byte) []byte {
	messages := make([]any, len(e.Findings))
	for i := range e.Findings {
		messages[i] = e.Findings[i].Message
	}
	return value.Append(dst, messages)
}

func appendSalted(dst, salt, text []byte) []byte {
	var small [256]byte
	sum := sha256.Sum256(append(append(small[:0], salt...), text...))
	return hex.AppendEncode(dst, sum[:])
}

func decodeSalt(dst []byte, salt string) ([]byte, error) {
	dst, err := hex.AppendDecode(dst, []byte(salt))
	if err != nil || len(salt) != 2*SaltSize {
		return nil, fmt.Errorf("the salt must be %d hexadecimal digits", 2*SaltSize)
	}
	return dst, nil
}

// SaltedDigest is the digest of the body that a signature covers.
func (t *Transition) SaltedDigest() (string, error) {
	salt, err := decodeSalt(nil, t.Salt)
	return string(appendSalted(nil, salt, value.Append(nil, t.Body))), err
}

// BodyDigest is the salted digest of the body as it was read from a store or an export.
func (e *Entry) BodyDigest() string { return e.bodyDigest }

// DropSeal frees the salt and the digests, for an entry that will not be proved. An erased one has nothing else to show.
func (e *Entry) DropSeal() {
	if !e.Erased && e.Signature == "" {
		e.Salt, e.bodyDigest = "", ""
	}
}

// Encode spells the entry for a store, in space that it takes from the end of buf. Prev and Hashes stay unset.
func (e *Entry) Encode(buf []byte) (Stored, []byte, error) {
	stored := Stored{Seq: e.Seq}
	take := func(grown []byte) []byte {
		part := grown[len(buf):len(grown):len(grown)]
		buf = grown
		return part
	}
	var header []byte
	if e.Erased {
		stored.Body = e.Remains.Text()
		header = appendMember(e.appendHeader(buf), `,"body_digest":`, e.bodyDigest)
		header = appendMember(header, `,"messages_digest":`, e.messagesDigest)
	} else {
		salted, err := decodeSalt(buf, e.Salt)
		if err != nil {
			return Stored{}, buf, err
		}
		stored.Salt = take(salted)
		stored.Body = take(value.Append(buf, e.Body))
		if len(e.Findings) > 0 && !e.MessagesErased {
			stored.Messages = take(e.appendMessages(buf))
		}
		header = append(appendSalted(append(e.appendHeader(buf), `,"body_digest":"`...), stored.Salt, stored.Body), '"')
		if e.MessagesErased {
			header = appendMember(header, `,"messages_digest":`, e.messagesDigest)
		} else if len(e.Findings) > 0 {
			header = append(appendSalted(append(header, `,"messages_digest":"`...), stored.Salt, stored.Messages), '"')
		}
	}
	if len(e.Findings) > 0 {
		header = appendFindings(append(header, `,"findings":`...), e.Findings, false)
	}
	stored.Header = take(append(header, '}'))
	return stored, buf, nil
}

// Decode reads a stored entry, and checks its body and messages against their digests.
func Decode(stored Stored) (*Entry, error) {
	entry, err := decode(stored)
	if err != nil {
		return nil, &DamageError{Seq: stored.Seq, Err: err}
	}
	return entry, nil
}

// A DamageError says that an entry, or with Seq 0 a derived row, is not as Writ wrote it.
type DamageError struct {
	Seq int64
	Err error
}

// Damage returns a *DamageError.
func Damage(seq int64, format string, args ...any) error {
	return &DamageError{Seq: seq, Err: fmt.Errorf(format, args...)}
}

func (e *DamageError) Error() string {
	if e.Seq == 0 {
		return e.Err.Error()
	}
	return fmt.Sprintf("entry %d: %v", e.Seq, e.Err)
}

func (e *DamageError) Unwrap() error { return e.Err }

var headers = sync.Pool{New: func() any { return new(header) }}

func decode(stored Stored) (*Entry, error) {
	h := headers.Get().(*header)
	defer headers.Put(h)
	*h = header{}
	if err := json.Unmarshal(stored.Header, h, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("its header cannot be read: %w", err)
	}
	if h.Seq != stored.Seq {
		return nil, fmt.Errorf("its header says that it is entry %d", h.Seq)
	}
	entry := h.entry()
	if entry.Erased = stored.Salt == nil && stored.Messages == nil; entry.Erased {
		if stored.Body != nil && json.Unmarshal(stored.Body, &entry.Remains, json.RejectUnknownMembers(true)) != nil {
			return nil, errors.New("its body or salt does not match the body's digest")
		}
		return entry, nil
	}
	var digest [2 * sha256.Size]byte
	if len(stored.Salt) != SaltSize || string(appendSalted(digest[:0], stored.Salt, stored.Body)) != h.BodyDigest {
		return nil, errors.New("its body or salt does not match the body's digest")
	}
	entry.Salt = hex.EncodeToString(stored.Salt)
	if string(stored.Body) != "{}" {
		var err error
		if entry.Body, err = value.ParseObject(stored.Body); err != nil {
			return nil, fmt.Errorf("its body cannot be read: %w", err)
		}
	}
	if stored.Messages == nil {
		entry.MessagesErased = len(h.Findings) > 0
		return entry, nil
	}
	var messages []string
	if string(appendSalted(digest[:0], stored.Salt, stored.Messages)) != h.MessagesDigest ||
		json.Unmarshal(stored.Messages, &messages) != nil || len(messages) != len(h.Findings) {
		return nil, errors.New("its messages do not match their digest")
	}
	for i, message := range messages {
		entry.Findings[i].Message = message
	}
	return entry, nil
}
