package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/field"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
)

const selfStabilizing = "self-stabilizing"

var fieldStarts = []kernel.FieldStart{kernel.StartClean, kernel.StartAny, kernel.StartCut, kernel.StartJoin, kernel.StartChurn}

// Field specifies a field program, the networks that it supports, and the properties that it claims.
//
// The Spec has the parameters scheduler and start. Unless it claims a property named self-stabilizing, it offers one:
// that from every start state it settles, and the claimed end conditions then hold. A property of that name is judged
// under start=any only.
func Field[X comparable](name string, program field.Program[X], on topology.Class, claims ...properties.Property) Spec {
	s := define(name, func() (*kernel.Field, error) { return field.Erase(program) }, on, claims)
	erase := s.build
	s.build = func(p *Params) definition {
		d := erase(p)
		scheduler := p.OneOf("scheduler", []string{"lock-step", "fair"}, "whether nodes fire all at once or one at a time")
		start := p.Text("start", string(kernel.StartClean),
			"where runs start: clean, any, cut, join, churn, or each node's export in order of UID, joined by commas", checkStart)
		if d.err != nil {
			return d
		}
		erased := d.program.(*kernel.Field)
		erased.LockStep, erased.Start = scheduler == "lock-step", kernel.FieldStart(start)
		if strings.Contains(start, ",") {
			erased.Start = kernel.StartGiven
			for export := range strings.SplitSeq(start, ",") {
				erased.Given = append(erased.Given, strings.TrimSpace(export))
			}
		}
		if !slices.ContainsFunc(claims, func(c properties.Property) bool { return c.Claim().Name == selfStabilizing }) {
			d.offers = []properties.Property{stabilizesTo(claims)}
		}
		d.details = []Detail{{settle: settleStart}}
		return d
	}
	// Naming the weights keeps a sampler from drawing its own, beside which any area would be tiny.
	s = s.Default(Scope{Instances: topology.Selection{Weights: topology.FileWeights}})
	return s.DefaultFor(selfStabilizing, Scope{Params: map[string]string{"start": string(kernel.StartAny)}})
}

func checkStart(text string) error {
	if !strings.Contains(text, ",") && !slices.Contains(fieldStarts, kernel.FieldStart(text)) {
		return errors.New("it must be clean, any, cut, join, churn, or a list of exports joined by commas")
	}
	return nil
}

func stabilizesTo(claims []properties.Property) properties.Property {
	return properties.SelfStabilizing(slices.DeleteFunc(slices.Clone(claims), func(p properties.Property) bool {
		claim := p.Claim()
		return claim.Kind != judge.End && (claim.Temporal != judge.Terminates || claim.Condition == nil)
	})...)
}

func settleStart(p *Plan, selected []string) error {
	program := p.Program.(*kernel.Field)
	if program.Start == kernel.StartGiven {
		if !slices.Contains(p.Sizes, len(program.Given)) && len(p.Sizes) == 1 {
			return fmt.Errorf("the start lists %d exports for %d nodes", len(program.Given), p.Sizes[0])
		}
		p.Sizes = []int{len(program.Given)}
	}
	if program.Start == kernel.StartAny {
		return nil
	}
	if slices.Contains(selected, selfStabilizing) {
		return errors.New("self-stabilizing speaks of every start state, so it needs start=any")
	}
	p.unclaim(selfStabilizing)
	return nil
}

func (p *Plan) unclaim(name string) {
	if i := slices.IndexFunc(p.Claims, func(c judge.Claim) bool { return c.Name == name }); i >= 0 {
		p.Unselected = append(p.Unselected, p.Claims[i])
		p.Claims = slices.Delete(p.Claims, i, i+1)
	}
}

// DefaultFromAny sets defaults for a field program that apply, ahead of those set so far, under start=any. There are
// so many such starts that they usually need smaller sizes.
func (s Spec) DefaultFromAny(scope Scope) Spec {
	return s.edit(func(d *definition) {
		if program, ok := d.program.(*kernel.Field); ok && d.err == nil && program.Start == kernel.StartAny {
			d.defaults = scope.or(d.defaults)
		}
	})
}

// OnUnitWeights limits one of a field program's claims to checks in which every weight is 1. In others it is only
// offered, and is no part of self-stabilizing.
func (s Spec) OnUnitWeights(claim string) Spec {
	return s.edit(func(d *definition) {
		others := slices.DeleteFunc(slices.Clone(d.claims), func(p properties.Property) bool { return p.Claim().Name == claim })
		if len(others) == len(d.claims) {
			d.err = errors.Join(d.err, fmt.Errorf("OnUnitWeights names %q, which is not among its claims", claim))
		}
		d.details = append(slices.Clip(d.details), Detail{settle: func(p *Plan, selected []string) error {
			if hasUnitWeights(p.Instances) {
				return nil
			}
			if !slices.Contains(selected, claim) {
				p.unclaim(claim)
			}
			for i, c := range p.Claims {
				if c.Name == selfStabilizing && c.Temporal == judge.Terminates {
					p.Claims[i] = stabilizesTo(others).Claim()
				}
			}
			return nil
		}})
	})
}

func hasUnitWeights(s topology.Selection) bool {
	if s.Weights != "" && s.Weights != topology.FileWeights {
		return s.Weights == topology.UnitWeights
	}
	return !slices.ContainsFunc(s.Networks, func(network *model.Network) bool {
		return slices.ContainsFunc(network.Links(), func(link model.Link) bool { return link.Weight != model.Unit })
	})
}
