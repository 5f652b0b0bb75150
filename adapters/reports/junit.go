package reports

import (
	"cmp"
	"encoding/xml"
	"io"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite struct {
		junitCounts
		Cases   []junitCase `xml:"testcase"`
		Summary string      `xml:"system-out"`
	} `xml:"testsuite"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Detail  string `xml:",chardata"`
}

func (r *Report) writeJUnit(w io.Writer) error {
	all := junitSuites{junitCounts: junitCounts{Name: r.Command, Tests: len(r.Items)}}
	for _, item := range r.Items {
		c := junitCase{Name: cmp.Or(item.Name, item.Rule, item.Kind), Class: cmp.Or(item.File, r.Command), File: item.File, Line: item.Line}
		problem := &junitProblem{item.Message, cmp.Or(item.Rule, item.word()), joined("\n", item.place(), item.Detail)}
		if item.Kind != "test" { // dashboards tell cases apart by name
			c.Name = joined(" ", item.place(), c.Name)
		}
		switch item.Level {
		case Failure:
			c.Failure, all.Failures = problem, all.Failures+1
		case Errored:
			c.Error, all.Errors = problem, all.Errors+1
		default:
			c.Output = joined("\n", item.Message, item.Detail)
		}
		all.Suite.Cases = append(all.Suite.Cases, c)
	}
	all.Suite.junitCounts, all.Suite.Summary = all.junitCounts, r.Summary
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}
