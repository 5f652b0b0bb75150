package judge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel/internal/cel"
	"github.com/writ-policy/writ/kernel/policy"
)

// variables gives CEL its variables.
type variables Judge

func (vars *variables) Dialect() cel.Dialect { return vars.plan.Policy.CELDialect(vars.Time != Now) }

func (vars *variables) Variable(v cel.Var) any {
	j := (*Judge)(vars)
	switch v {
	case policy.VarInput:
		return (*inputNode)(j)
	case policy.VarRecord:
		return j.record.Node()
	case policy.VarFacts:
		return j.factsSeen()
	case policy.VarObserved:
		return (*observedNode)(j)
	case policy.VarSender:
		return j.senderSeen()
	case policy.VarGate:
		return j.gate
	case policy.VarEvidence:
		return j.evidence
	case policy.VarBy:
		return j.group
	case policy.VarDecrees:
		return j.decrees
	case policy.VarClaims:
		return j.Proof.Token.Claims
	case policy.VarFindings:
		seen, _ := orError(j.findingsSeen(j.ruling.Findings))
		return seen
	}
	if let := j.plan.Let(v); let != nil {
		return j.let(v, let)
	}
	return j.plan.Variable(v)
}

// letValues holds the values of named expressions for one transition, with the entries that each rests on.
type letValues struct {
	values []letValue
	cites  []int64
	depth  int
}

type letValue struct {
	variable cel.Var
	result   cel.Result
	from, to int
}

const maxLetDepth = 256

func (c *letValues) reset() { c.values, c.cites = c.values[:0], c.cites[:0] }

func (j *Judge) let(v cel.Var, let *policy.Let) any {
	c := &j.lets
	for i := range c.values {
		if known := &c.values[i]; known.variable == v {
			j.trace.Cite(c.cites[known.from:known.to]...)
			return known.result
		}
	}
	if c.depth > maxLetDepth {
		return fmt.Errorf("%s is defined in terms of itself", let.Name)
	}
	cited := len(j.trace.Cites)
	c.depth++
	result, err := j.eval(let.Expr)
	c.depth--
	if err != nil {
		return err
	}
	from := len(c.cites)
	c.cites = append(c.cites, facts.Latest(j.trace.Cites[cited:])...)
	j.trace.Cites = append(j.trace.Cites[:cited], c.cites[from:]...)
	c.values = append(c.values, letValue{v, result, from, len(c.cites)})
	return result
}

// forgetStdLets is for when `gate`, `findings` or `decrees` change, which only std's expressions read.
func (j *Judge) forgetStdLets() {
	j.lets.values = slices.DeleteFunc(j.lets.values, func(known letValue) bool {
		return j.plan.IsStd(known.variable) && known.variable != j.plan.Signed
	})
}

func (j *Judge) eval(e *policy.Expr) (cel.Result, error) { return e.Eval(j.cel, j.trace) }

func (j *Judge) plain(e *policy.Expr) (any, error) { return e.Plain(j.cel, j.trace) }

func (j *Judge) holds(e *policy.Expr) (bool, error) {
	result, err := j.eval(e)
	if err != nil {
		return false, err
	}
	return cel.Bool(result)
}

// says returns one of std's answers.
func (j *Judge) says(v cel.Var) (bool, error) {
	switch answer := j.let(v, j.plan.Let(v)).(type) {
	case error:
		return false, answer
	case cel.Result:
		return cel.Bool(answer)
	}
	return false, errors.New("std gave no answer")
}

func (j *Judge) render(t *policy.Template) (string, error) {
	if len(t.Exprs) == 0 {
		return t.Literals[0], nil
	}
	var text strings.Builder
	for i, e := range t.Exprs {
		v, err := j.plain(e)
		if err != nil {
			return "", fmt.Errorf("in its message: %w", err)
		}
		text.WriteString(t.Literals[i])
		text.WriteString(value.Text(v))
	}
	text.WriteString(t.Literals[len(t.Exprs)])
	return text.String(), nil
}

// derived holds what is worked out from a transition at most once.
type derived struct {
	sender                *facts.Record
	widenedBody           value.Object
	digestText, atText    string
	faults                []string
	validated             bool
	regoBegun, regoOnBody bool
}

func (j *Judge) digest() string {
	if j.digestText == "" {
		j.digestText = j.Digest()
	}
	return j.digestText
}

type inputNode Judge

func (*inputNode) Names() []string {
	return []string{"action", "actor", "after", "at", "body", "digest", "id", "key", "register", "signed", "via"}
}

func (n *inputNode) Member(name string) (any, bool) {
	j, t := (*Judge)(n), &n.Transition
	switch name {
	case "register":
		return &t.Register, true
	case "key":
		return &t.Key, true
	case "action":
		return &t.Action, true
	case "actor":
		return &t.Actor, true
	case "via":
		return &t.Via, true
	case "id":
		return &t.ID, t.ID != ""
	case "digest":
		return j.digest(), true
	case "after":
		if t.After != nil {
			return *t.After, true
		}
	case "body":
		if j.widenedBody == nil {
			j.widenedBody = j.plan.Action.Widen(t.Body)
		}
		return j.widenedBody, true
	case "at":
		if j.atText == "" {
			j.atText = facts.FormatTime(t.At)
		}
		return &j.atText, true
	case "signed":
		return orError(j.says(j.plan.Signed))
	}
	return nil, false
}

// A bodyNode is the input of a Rego rule that says `input: body`.
type bodyNode Judge

func (n *bodyNode) Names() []string { return value.AppendNames(nil, n.Body) }

func (n *bodyNode) Member(name string) (any, bool) {
	body, _ := (*inputNode)(n).Member("body")
	member, found := body.(value.Object)[name]
	return member, found
}

// orError makes a member of a value, or of the error in its place.
func orError[T any](v T, err error) (any, bool) {
	if err != nil {
		return err, true
	}
	return v, true
}
