package kernel

import (
	"errors"

	"github.com/writ-policy/writ/facts"
)

// Judged reports whether a journal's entry is one that a policy can be asked about again. The others found the
// journal, change its policy, are Writ's own, or have lost their body.
func Judged(e *facts.Entry) bool {
	return e.Seq > 1 && e.Via != kernelVia && !e.Erased && (e.Register != Canon || e.Key != PolicyCanon)
}

// Recall makes a journal's entry of any verdict the session's next, as it stood. It is for sessions that write nothing.
func (s *Session) Recall(e facts.Entry) error {
	if e.Verdict == facts.Pass {
		return s.AssumeEntry(e)
	}
	if s.writer != nil {
		return errors.New("only what has been judged can be journaled")
	}
	e.Seq = max(e.Seq, s.head.Size+1)
	return s.enter(&e, nil)
}

// JudgeBy is Judge by another policy, over the same facts. That policy must fold like the session's own.
func (s *Session) JudgeBy(p *Policy, t Transition) Decision {
	own := s.policy
	defer func() { s.policy = own }()
	s.policy = p
	return s.Judge(t)
}
