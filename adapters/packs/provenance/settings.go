package provenance

import (
	"errors"

	"github.com/writ-policy/writ/facts/value"
	"github.com/writ-policy/writ/kernel"
)

// Settings are those under `provenance` that Go needs, to show a claim or to fill in a body.
type Settings struct {
	Gamma     float64             `json:"gamma"`
	Lambda    float64             `json:"lambda"`
	Asserters map[string][]string `json:"asserters"`
	Effects   struct {
		Enabled       bool                `json:"enabled"`
		Ceiling       string              `json:"ceiling"`
		ApprovalLasts string              `json:"approval_lasts"`
		Approvers     map[string]string   `json:"approvers"`
		Actuators     map[string]Actuator `json:"actuators"`
	} `json:"effects"`
}

// An Actuator is one kind of effect in the catalog.
type Actuator struct {
	Class  string   `json:"class"`
	Scope  string   `json:"scope"`
	Params []string `json:"params"`
}

// SettingsOf reads the settings of a policy that uses the pack.
func SettingsOf(p *kernel.Policy) (settings Settings, err error) {
	err = value.Into(p.Settings["provenance"], &settings)
	return settings, err
}

// InForce reports whether a policy uses the pack.
func InForce(p *kernel.Policy) bool {
	_, uses := p.Bundle["provenance/pack.yaml"]
	return uses
}

// IsCurrent is false for a policy that was ratified before the pack tied answers to notes.
func IsCurrent(p *kernel.Policy) bool {
	_, ties := p.Bundle["provenance/notes.rego"]
	return ties
}

// ReadCurrent is Read for work that ends in transitions, which an older pack would refuse or leave unchecked.
func ReadCurrent(s *kernel.Session, work func(*Reader) error) error {
	if InForce(s.Policy()) && !IsCurrent(s.Policy()) {
		return errors.New("the policy in force carries an older provenance pack; run `writ ratify`")
	}
	return Read(s, work)
}
