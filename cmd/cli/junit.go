package cli

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/recount-checker/recount/counterexamples/render"
	"github.com/recount-checker/recount/explorer"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Scope   string        `xml:"system-out"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

func (s *junitSuite) fail(message string, found *explorer.Counterexample) *junitProblem {
	s.Failures++
	var detail strings.Builder
	if found != nil {
		_ = render.Text(&detail, found.Trace, render.Options{}) // The message stands without the table.
	}
	return &junitProblem{Message: message, Detail: detail.String()}
}

// leaveOpen makes an unproved case an error, since CI systems show a skipped one as a pass.
func (s *junitSuite) leaveOpen(reason string) *junitProblem {
	s.Errors++
	return &junitProblem{Message: "inconclusive: " + reason}
}

// resultSuite has a case for each property.
func resultSuite(result *explorer.Result) junitSuite {
	suite := junitSuite{Name: result.Algorithm}
	for _, p := range result.Properties {
		c := junitCase{Name: p.Name, Class: result.Algorithm, Scope: result.Scope}
		switch {
		case p.Verdict == explorer.Violated:
			c.Failure = suite.fail(result.Counterexample.Message, result.Counterexample)
		case result.Verdict == explorer.Violated:
			suite.Skipped++
			c.Skipped = &junitProblem{Message: p.Reason}
		case p.Verdict != explorer.Holds:
			c.Error = suite.leaveOpen(p.Reason)
		}
		suite.Cases = append(suite.Cases, c)
	}
	if len(suite.Cases) == 0 {
		suite.Cases = []junitCase{{Name: "check", Class: result.Algorithm, Error: suite.leaveOpen(result.Reason)}}
	}
	return suite
}

// entrySuite has a case for each entry of check --all, which passes if its verdict is the expected one.
func entrySuite(entries []entry) junitSuite {
	suite := junitSuite{Name: "all"}
	for _, e := range entries {
		c := junitCase{Name: e.Algorithm, Class: "all", Scope: e.Scope}
		if e.Verdict == explorer.Inconclusive {
			c.Error = suite.leaveOpen(e.Reason)
		} else if !e.AsExpected {
			c.Failure = suite.fail("expected "+string(e.Expected)+" "+e.Violates+", but got "+e.outcome(), e.Counterexample)
		}
		suite.Cases = append(suite.Cases, c)
	}
	return suite
}

func writeJUnit(path string, suite junitSuite) error {
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, xml.Header+string(text)+"\n")
		return err
	})
}
