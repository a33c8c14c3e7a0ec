package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
	"github.com/recount-checker/recount/properties/judge"
)

// Plan is a Spec with a scope and its defaults applied: all that a tool needs to describe, check or replay it.
type Plan struct {
	Name        string
	Description string
	// Flaw and Violates are set for a broken variant: what is wrong, and the property that shows it.
	Flaw, Violates string
	Params         []Param
	Program        kernel.Program
	Class          topology.Class
	// Algorithm is the value given to Sync, Async or Machine, whose source a proof reads. It is nil for any other Spec.
	Algorithm any
	// Claims are the selected properties, in the Spec's order. Unselected are the rest that could be.
	Claims, Unselected []judge.Claim

	Sizes     []int
	Instances topology.Selection
	Setting   model.Setting

	Bounds    []kernel.Bound
	Symmetric bool
	Forgery   kernel.Forgery
	// Assumptions are what a verdict rests on, besides the instances, the setting and the bounds.
	Assumptions []string
	// Hunted says that the flaw is too deep for an exhaustive check.
	Hunted bool
	// MessageKinds and MoveNames are the coverage goals. KindOf is nil if no kinds are declared.
	MessageKinds, MoveNames []string
	KindOf                  func(message kernel.Value) string
	// Signals are those that the selected properties await.
	Signals []*judge.Signal
	// Mark is never nil.
	Mark     func(state kernel.Value) Mark
	smallest int
	goals    []judge.Goal
}

// Plan applies a scope, or says what is wrong with the scope or the Spec. The zero Scope gives the defaults.
func (s Spec) Plan(scope Scope) (*Plan, error) {
	plan, err := s.plan(scope)
	if err == nil {
		err = plan.checkBudgets()
	}
	return s.named(plan, err)
}

func (s Spec) named(plan *Plan, err error) (*Plan, error) {
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	return plan, nil
}

func (s Spec) plan(scope Scope) (*Plan, error) {
	// Defaults may set parameters, and parameters may change the defaults: read the definition twice.
	first := s.definition(&Params{given: scope.Params})
	scope = first.imply(scope)
	params := &Params{given: scope.or(first.defaults).Params}
	d := s.definition(params)
	if d.err != nil {
		return nil, d.err
	}
	scope = scope.or(d.defaults).or(Sizes(d.usualSize, d.usualSize))
	plan := &Plan{
		Name: s.name, Description: d.doc, Flaw: d.flaw, Violates: d.violates, Params: params.declared,
		Program: d.program, Algorithm: d.algorithm, Class: d.class, Instances: scope.Instances, Setting: scope.Setting,
	}
	if err := errors.Join(params.check(), scope.Setting.Validate(), d.validate()); err != nil {
		return nil, err
	}
	if err := plan.checkWeights(); err != nil {
		return nil, err
	}
	if err := plan.choose(d, scope.Properties); err != nil {
		return nil, err
	}
	for _, detail := range d.details {
		if detail.apply != nil {
			detail.apply(plan)
		}
	}
	if err := plan.checkLossy(plan.Claims...); err != nil {
		return nil, err
	}
	var err error
	plan.Sizes, err = scope.sizes(plan.smallest)
	plan.Sizes = plan.Instances.UIDs.Fitting(plan.Sizes)
	for _, detail := range d.details {
		if err == nil && detail.settle != nil {
			err = detail.settle(plan, scope.Properties)
		}
	}
	if err == nil {
		err = cmp.Or(kernel.SettleInputs(plan.Program, &plan.Setting), plan.settleTraitors())
	}
	return plan, err
}

// choose selects the named properties, or else the claimed ones.
func (p *Plan) choose(d definition, names []string) error {
	var known []string
	p.Mark = func(kernel.Value) Mark { return Mark{} }
	for i, property := range d.properties() {
		claim := property.Claim()
		known = append(known, claim.Name)
		byDefault := i < len(d.claims) || claim.Name == d.violates
		if len(names) == 0 && byDefault || slices.Contains(names, claim.Name) {
			p.Claims, p.Signals = append(p.Claims, claim), append(p.Signals, claim.Signals()...)
		} else {
			p.Unselected = append(p.Unselected, claim)
		}
		if claim.Leads != nil {
			p.Mark = func(state kernel.Value) Mark { return Mark{Leader: claim.Leads(state)} }
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown property %q: it has %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// properties lists the claims, the offers, and what every synchronous algorithm offers.
func (d definition) properties() []properties.Property {
	all := slices.Concat(d.claims, d.offers)
	if d.program.Signature().Kind != kernel.KindSync {
		return all
	}
	for _, stock := range []properties.Property{properties.Symmetry(), properties.ComparisonBased()} {
		if !slices.ContainsFunc(all, func(p properties.Property) bool { return p.Claim().Name == stock.Claim().Name }) {
			all = append(all, stock)
		}
	}
	return all
}

// System returns the reference semantics of the plan on one instance.
func (p *Plan) System(instance model.Instance) (*kernel.System, error) {
	return p.SystemIn(instance, p.Setting)
}

// SystemIn is [Plan.System] in another setting.
func (p *Plan) SystemIn(instance model.Instance, setting model.Setting) (*kernel.System, error) {
	sys, err := kernel.NewSystem(p.Program, instance, setting, p.Bounds...)
	if err == nil {
		sys.Forge(p.Forgery)
		sys.Watch(p.Decisions(), p.Monitors()...)
	}
	return sys, err
}

// Decisions lists those that the selected properties remember.
func (p *Plan) Decisions() (decisions []*kernel.Decision) {
	for i := range p.Claims {
		if c := p.Claims[i].Condition; c != nil && c.Decision != nil && !slices.Contains(decisions, c.Decision) {
			decisions = append(decisions, c.Decision)
		}
	}
	return decisions
}

// Monitors lists those that the selected properties read.
func (p *Plan) Monitors() (monitors []*kernel.Monitor) {
	for i := range p.Claims {
		for _, c := range p.Claims[i].Conditions() {
			if c.Monitor != nil && !slices.Contains(monitors, c.Monitor) {
				monitors = append(monitors, c.Monitor)
			}
		}
	}
	return monitors
}

// AssumesFairness reports whether some selected property speaks only of the fair runs.
func (p *Plan) AssumesFairness() bool {
	return p.Setting.Fairness != model.NoFairness &&
		slices.ContainsFunc(p.Claims, func(c judge.Claim) bool { return c.Kind == judge.Liveness })
}

// Space returns the plan's instances of one size.
func (p *Plan) Space(n int) (*topology.Space, error) {
	return p.Instances.Space(p.Class, p.Program.Signature().Knows, n)
}

// Open returns the aspects of an instance that nothing pins. Actors have none. A field program has no ports and no root, and a start
// that lists its exports pins the UIDs and weights that they speak of.
func (p *Plan) Open() topology.Aspects {
	open := p.Instances.Open(p.Class, p.Program.Signature().Knows)
	switch field, isField := p.Program.(*kernel.Field); {
	case kernel.RolesOf(p.Program) != nil:
		return 0
	case !isField:
		return open
	case field.Start == kernel.StartGiven:
		return 0
	}
	return open & (topology.AnyUIDs | topology.AnyWeights)
}
