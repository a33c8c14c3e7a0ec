package records

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// Migrate makes a record of format version 1 say what it covers by today's rules. It has only the record to go by, so
// it names every difference that may apply. The words that it looks for are the first release's, and cannot change.
func (r *Record) Migrate() {
	id := &r.Job
	if id.Version > 0 {
		return
	}
	var verbs []string
	for i := range r.Sizes {
		if verbs = append(verbs, r.Sizes[i].Verbs...); !id.Sampled {
			r.Sizes[i].findVacuity(id)
		}
	}
	took := func(verb kernel.Verb) bool { return slices.Contains(verbs, string(verb)) }
	says := func(words string) bool { return strings.Contains(id.Scope, words) }
	var gaps []string
	add := func(applies bool, gap string) {
		if applies {
			gaps = append(gaps, gap)
		}
	}
	add(!id.Sampled && (says("every order of UIDs") || says("every placement of")),
		"placements merged under symmetries that ignore ports and addresses")
	add(!says("components with no links") || says("UIDs"), "no ports, weights, UID gaps or roots varied beyond those named")
	add(id.crashesAsync(), "atomic crashes only")
	add(id.allows(kernel.Restart) && id.has(judge.Step), "restarts not judged as changes")
	add(id.hasAgreement(), "changed decisions not judged")
	add((id.has(judge.End) || id.has(judge.Liveness)) && (took(kernel.Timeout) || took(kernel.Move) || took(kernel.Fire)),
		"states with only idle actions not taken for ends")
	add(id.has(judge.End) && took(kernel.Round) && slices.ContainsFunc(r.Sizes, func(s Size) bool { return s.States > 0 }),
		"loops that flip a coin not taken for ends")
	add(says("start=any"), "one scheduler, and no ghost UID but 0")
	add(slices.ContainsFunc(r.Sizes, func(s Size) bool { return slices.Contains(s.Reductions, "symmetry") }),
		"symmetry checked in 100,000 situations at most")
	caveat := "stored by the first release"
	if len(gaps) > 0 {
		caveat += ", with " + strings.Join(gaps, "; ")
	}
	id.Caveats.Add(caveat)
}

// findVacuity applies the rules of vacuity for each instance, as far as the totals of a size show them broken.
func (s *Size) findVacuity(id *Identity) {
	if s.Instances == 0 {
		return
	}
	cut := len(s.Pruned) > 0 && (s.States < s.Instances || s.Transitions < s.Instances)
	// An end claim that was not exercised may only have a premise, if something else shows that runs end.
	ends := s.Messages.Runs > 0 || slices.ContainsFunc(id.Claims, func(c Claim) bool {
		return c.Kind == judge.End && slices.Contains(s.Exercised, c.Name) ||
			c.Kind == judge.Liveness && c.Statement == "every run ends" && len(s.Pruned) == 0
	})
	for _, claim := range id.Claims {
		if cut {
			s.Leave(claim.Name, fmt.Sprintf("vacuous: at n = %d a bound cuts every start or every first step of an instance", s.N))
		} else if claim.Kind == judge.End && !ends {
			s.Leave(claim.Name, fmt.Sprintf("vacuous: the stored record shows no run that ends at n = %d", s.N))
		}
	}
}

// judgedAsNow reports whether the first release gave the states of this job's searches today's meaning, in the ways
// that running their steps again would not show.
func (id *Identity) judgedAsNow(now *Identity) bool {
	return (!id.crashesAsync() || now.atomicCrashes) && (!id.allows(kernel.Restart) || !id.has(judge.Step))
}

func (id *Identity) allows(verb kernel.Verb) bool { return slices.Contains(id.Verbs, string(verb)) }

func (id *Identity) crashesAsync() bool {
	return id.allows(kernel.Deliver) && (id.allows(kernel.Crash) || id.allows(kernel.Restart))
}

func (id *Identity) has(kind judge.Kind) bool {
	return slices.ContainsFunc(id.Claims, func(c Claim) bool { return c.Kind == kind })
}

func (id *Identity) hasAgreement() bool {
	return slices.ContainsFunc(id.Claims, func(c Claim) bool {
		return c.Kind == judge.State && (c.Name == "agreement" || c.Statement == "no two nodes decide differently")
	})
}
