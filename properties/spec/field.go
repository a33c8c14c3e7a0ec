package spec

import (
	"cmp"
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

const (
	selfStabilizing = "self-stabilizing"
	// bothSchedulers is how a scope spells out scheduler=both.
	bothSchedulers = kernel.LockStepScheduler + "+" + kernel.FairScheduler
)

var errNeedsAny = errors.New("speaks of every start state, so it needs start=any")

var fieldStarts = []kernel.FieldStart{kernel.StartClean, kernel.StartAny, kernel.StartCut, kernel.StartJoin, kernel.StartChurn}

// Field specifies a field program, the networks that it supports, and the properties that it claims.
//
// The Spec has the parameters scheduler and start. Unless the name self-stabilizing is taken, it offers the
// [properties.SelfStabilizing] of all its claims about what runs come to.
func Field[X comparable](name string, program field.Program[X], on topology.Class, claims ...properties.Property) Spec {
	s := define(name, func() (*kernel.Field, error) { return field.Erase(program) }, on, claims)
	erase := s.build
	s.build = func(p *Params) definition {
		d := erase(p)
		scheduler := read(p, "scheduler", "which nodes fire in a step: lock-step, fair, both, or the daemons central and distributed",
			kernel.LockStepScheduler, parseScheduler)
		start := p.Text("start", string(kernel.StartClean),
			"where runs start: clean, any, cut, join, churn, or each node's export in order of UID, joined by commas", checkStart)
		if d.err != nil {
			return d
		}
		erased := d.program.(*kernel.Field)
		erased.LockStep, erased.Start = scheduler == kernel.LockStepScheduler, kernel.FieldStart(start)
		erased.BothSchedulers = scheduler == bothSchedulers
		if scheduler == kernel.CentralDaemon || scheduler == kernel.DistributedDaemon {
			erased.Daemon = scheduler
		}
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
	return s
}

func parseScheduler(text string) (string, error) {
	switch text {
	case kernel.LockStepScheduler, kernel.FairScheduler, kernel.CentralDaemon, kernel.DistributedDaemon:
		return text, nil
	case "both", bothSchedulers:
		return bothSchedulers, nil
	}
	return "", errors.New("it must be one of lock-step, fair, both, central, distributed")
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
		return !claim.InTheLimit()
	})...)
}

// fromAnyState reports whether a field program's claim is one of self-stabilization. Liveness that calls itself so is
// held to its word, since it could otherwise pass under that name from the clean start alone.
func fromAnyState(c judge.Claim) bool {
	return c.FromAnyState || c.Kind == judge.Liveness && c.Name == selfStabilizing
}

func settleStart(p *Plan, selected []string) error {
	program := p.Program.(*kernel.Field)
	if program.Daemon != "" {
		if p.Setting.Fairness = cmp.Or(p.Setting.Fairness, model.NoFairness); p.Setting.Fairness != model.NoFairness {
			return errors.New("a daemon is unfair, so its fairness is none: scheduler=fair gives every node its turn")
		}
	}
	if program.Start == kernel.StartGiven {
		if !slices.Contains(p.Sizes, len(program.Given)) && len(p.Sizes) == 1 {
			return fmt.Errorf("the start lists %d exports for %d nodes", len(program.Given), p.Sizes[0])
		}
		p.Sizes = []int{len(program.Given)}
	}
	for _, claim := range slices.Clone(p.Claims) {
		switch {
		case !fromAnyState(claim):
		case program.Start == kernel.StartAny:
			if err := p.addCompanions(claim); err != nil {
				return err
			}
		case slices.Contains(selected, claim.Name):
			return fmt.Errorf("%s %w", claim.Name, errNeedsAny)
		default:
			p.unclaim(claim.Name)
		}
	}
	return nil
}

func (p *Plan) addCompanions(whole judge.Claim) error {
	for _, companion := range whole.Companions() {
		named := func(c judge.Claim) bool { return c.Name == companion.Name }
		switch i := slices.IndexFunc(p.Unselected, named); {
		case slices.ContainsFunc(p.Claims, named):
			continue
		case i >= 0:
			p.Unselected = slices.Delete(p.Unselected, i, i+1)
		case companion.Kind == judge.Liveness: // Its counterexample must name a property that replay can select.
			return fmt.Errorf("%s is checked beside %s, so the Spec must claim or offer it too", companion.Name, whole.Name)
		}
		p.Claims = append(p.Claims, companion)
	}
	return nil
}

// PlanRun is [Spec.Plan] for judging a recorded run. It lets self-stabilization have any kind of start, since a run can
// only refute it, and a budget name an event that the run's size does not have.
func (s Spec) PlanRun(scope Scope) (*Plan, error) {
	plan, err := s.plan(scope)
	if !errors.Is(err, errNeedsAny) {
		return s.named(plan, err)
	}
	selected := scope.Properties
	scope.Properties = nil
	if plan, err = s.plan(scope); err == nil {
		all := slices.Concat(plan.Claims, plan.Unselected)
		isSelected := func(c judge.Claim) bool { return slices.Contains(selected, c.Name) }
		plan.Claims = slices.DeleteFunc(slices.Clone(all), func(c judge.Claim) bool { return !isSelected(c) })
		plan.Unselected = slices.DeleteFunc(all, isSelected)
	}
	return s.named(plan, err)
}

// Pin returns the plan, the system and the run with the one scheduler that the run's start chose, if it had a choice.
func (p *Plan) Pin(sys *kernel.System, run kernel.Run) (*Plan, *kernel.System, kernel.Run, error) {
	program, isField := p.Program.(*kernel.Field)
	if !isField || !program.BothSchedulers || len(run.Steps) == 0 {
		return p, sys, run, nil
	}
	scheduler, one, pinned := run.Steps[0].Action.Name, *program, *p
	one.BothSchedulers, one.LockStep = false, scheduler == kernel.LockStepScheduler
	pinned.Program, pinned.Params = &one, slices.Clone(p.Params)
	pinned.Params[slices.IndexFunc(p.Params, func(p Param) bool { return p.Name == "scheduler" })].Value = scheduler
	sys, err := pinned.System(*sys.Instance())
	run.Steps = slices.Clone(run.Steps)
	run.Steps[0].Action.Name = ""
	var state *kernel.State
	for i := 0; i < len(run.Steps) && err == nil; i++ {
		run.Steps[i], err = sys.Apply(state, run.Steps[i].Action, kernel.Scripted(run.Steps[i].Coins))
		state = run.Steps[i].State
	}
	return &pinned, sys, run, err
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
		named := func(c judge.Claim) bool { return c.Name == claim }
		if !slices.ContainsFunc(d.claims, func(p properties.Property) bool { return named(p.Claim()) }) {
			d.err = errors.Join(d.err, fmt.Errorf("OnUnitWeights names %q, which is not among its claims", claim))
		}
		d.defaults.Instances.Weights = cmp.Or(d.defaults.Instances.Weights, topology.FileWeights)
		d.details = append(slices.Clip(d.details), Detail{settle: func(p *Plan, selected []string) error {
			if hasUnitWeights(p.Instances) {
				return nil
			}
			if !slices.Contains(selected, claim) {
				p.unclaim(claim)
			}
			for i, c := range p.Claims {
				if slices.ContainsFunc(c.Parts, named) {
					p.Claims[i] = judge.SelfStabilization(c.Name, slices.DeleteFunc(slices.Clone(c.Parts), named))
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
