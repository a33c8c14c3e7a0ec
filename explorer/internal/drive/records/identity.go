package records

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

// Identity says what a job is, with all that a result needs once the Spec is no longer at hand.
type Identity struct {
	// Version is that of the stored format. The first had none, and so has 0.
	Version   int    `json:"version,omitempty"`
	Algorithm string `json:"algorithm"`
	// Scope is for people. Key is what tells jobs apart, so that rewording a scope does not orphan stored work.
	Scope string `json:"scope"`
	Key   string `json:"key"`
	// Choices is what tells jobs apart beyond Key: the whole setting, and what was left open for a check to vary.
	Choices string  `json:"choices,omitempty"`
	Sampled bool    `json:"sampled,omitempty"`
	Claims  []Claim `json:"claims"`
	// MessageKinds, Verbs and Moves are the coverage goals.
	MessageKinds []string `json:"message_kinds,omitempty"`
	Verbs        []string `json:"verbs,omitempty"`
	Moves        []string `json:"moves,omitempty"`
	// Behaviour and Build are set by Fingerprint.
	Behaviour string `json:"behaviour,omitempty"`
	Build     Build  `json:"build,omitzero"`
	// Caveats end the scope. They say what stored work, from an older format or taken on trust, leaves unproved.
	Caveats job.Names `json:"caveats,omitempty"`

	// atomicCrashes is not stored.
	atomicCrashes bool
}

// Claim is what a verdict needs to know of a property.
type Claim struct {
	Name         string     `json:"name"`
	Statement    string     `json:"statement,omitempty"`
	Kind         judge.Kind `json:"kind"`
	CanBeVacuous bool       `json:"can_be_vacuous,omitempty"`
	AlmostSurely bool       `json:"almost_surely,omitempty"`
	// Signals names those without which it is vacuous.
	Signals []string `json:"signals,omitempty"`
	// Shape tells apart claims of one kind, such as "eventually" and "always eventually".
	Shape string `json:"shape,omitempty"`
}

// New returns the empty record of a whole job. Options lists whatever else than the plan changes the result.
func New(plan *spec.Plan, options ...any) *Record {
	id := Identity{
		Algorithm: plan.Name, Scope: DescribeScope(plan), MessageKinds: plan.MessageKinds, Moves: plan.MoveNames,
		Verbs: possibleVerbs(plan), Version: 2, atomicCrashes: plan.Setting.Crashes == model.Atomic,
	}
	for _, claim := range plan.Claims {
		if claim.AlmostSurely && !strings.Contains(claim.Statement, "with probability 1") {
			claim.Statement = strings.TrimPrefix(claim.Statement+", with probability 1", ", ")
		}
		var signals []string
		for _, signal := range claim.Signals() {
			signals = append(signals, signal.Name)
		}
		id.Claims = append(id.Claims, Claim{
			Name: claim.Name, Statement: claim.Statement, Kind: claim.Kind, CanBeVacuous: claim.CanBeVacuous(),
			AlmostSurely: claim.AlmostSurely, Signals: signals, Shape: shapeOf(reflect.ValueOf(claim)),
		})
	}
	given := plan.Instances
	choices, _ := json.Marshal(map[string]any{ // Plain data always encodes.
		"setting": plan.Setting, "any_ports": given.Ports == "", "any_weights": given.Weights == "",
		"any_uids": given.UIDs.IsZero(), "any_root": given.Root == "",
	})
	id.Key, id.Choices = key(plan, options), string(choices)
	return &Record{Job: id, Shards: 1}
}

// key must stay as the first release computed it, or its checkpoints would belong to other jobs.
func key(plan *spec.Plan, options []any) string {
	var names, bounds []string
	for _, claim := range plan.Claims {
		names = append(names, claim.Name)
	}
	s := plan.Setting
	setting := model.Setting{
		Channels: s.Channels, Initiators: s.Initiators, Fairness: s.Fairness, Faults: s.Faults, ChannelBound: s.ChannelBound,
		Budgets: s.Budgets, Inputs: s.Inputs,
	}
	for _, bound := range plan.Bounds {
		bounds = append(bounds, bound.Name)
	}
	params := map[string]string{}
	for _, param := range plan.Params {
		params[param.Name] = param.Value
	}
	chosen := plan.Instances.Resolve(plan.Class, plan.Program.Signature().Knows)
	if chosen.UIDs.String() != topology.Random().String() {
		chosen.Seed = 0 // Nothing else reads it.
	}
	hash := sha256.New()
	out := json.NewEncoder(hash)
	_ = out.Encode([]any{ // Plain data always encodes.
		plan.Name, params, names, bounds, plan.Sizes, setting, options,
		chosen.Family, chosen.UIDs.String(), chosen.Ports, chosen.Weights, chosen.Root, chosen.Seed,
	})
	for _, network := range chosen.Networks {
		_ = out.Encode(network.Layout())
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// possibleVerbs lists the actions that the algorithm and the setting provide for.
func possibleVerbs(plan *spec.Plan) []string {
	var verbs []string
	allow := func(verb kernel.Verb, possible bool) {
		if possible {
			verbs = append(verbs, string(verb))
		}
	}
	async, isAsync := plan.Program.(*kernel.Async)
	allow(kernel.Deliver, isAsync)
	allow(kernel.Timeout, isAsync && async.Timer != nil)
	return append(verbs, kernel.FaultVerbs(plan.Setting.Faults)...)
}

// Match says why work stored under another identity is not a part of this very job, done by this very build.
func (id *Identity) Match(stored *Identity) error {
	switch {
	case !id.SameJob(stored):
		return id.otherJob(stored)
	case id.Build != stored.Build:
		return errors.New("it was made by another build, in which the algorithm or its properties may have changed")
	case !id.sameShapes(stored):
		return errors.New("a property has changed its kind since it was saved")
	case id.Behaviour != stored.Behaviour:
		return errors.New("the algorithm or its properties have changed since it was saved")
	}
	return nil
}

// Resembles says why another build's work cannot be for the same command. That build may have had other defaults and
// claims, so only the algorithm and the sizes must agree.
func (id *Identity) Resembles(stored *Identity) error {
	sizes, _, _ := strings.Cut(id.Scope, ",")
	if id.Algorithm != stored.Algorithm || !strings.HasPrefix(stored.Scope, sizes+",") {
		return id.otherJob(stored)
	}
	return nil
}

// SameJob reports whether both cover the same instances, setting and properties, in whatever build. A job of the first
// release stands for the first pass of any that differs only in its Choices.
func (id *Identity) SameJob(stored *Identity) bool {
	return id.Key == stored.Key && id.Sampled == stored.Sampled && (id.Version != stored.Version || id.Choices == stored.Choices)
}

func (id *Identity) otherJob(stored *Identity) error {
	differs := ""
	if id.Algorithm == stored.Algorithm && id.Scope == stored.Scope {
		differs = ", with other properties, networks or options"
	}
	return fmt.Errorf("it belongs to another job: %s (%s)%s", stored.Algorithm, stored.Scope, differs)
}

func (id *Identity) sameShapes(stored *Identity) bool {
	return slices.EqualFunc(id.Claims, stored.Claims, func(a, b Claim) bool {
		return a.Name == b.Name && a.Kind == b.Kind && a.CanBeVacuous == b.CanBeVacuous && (stored.Version == 0 || a.Shape == b.Shape)
	})
}

// CanRepeat reports whether another build's search is good for this job, provided that its steps and conditions give
// the same results when they are run again.
func (id *Identity) CanRepeat(stored *Identity) bool {
	return id.SameJob(stored) && id.sameShapes(stored) && len(stored.Caveats) == 0 && (stored.Version > 0 || stored.judgedAsNow(id))
}

// Trust puts into the scope that the job goes on from another build's record.
func (id *Identity) Trust(stored *Record) {
	stored.Migrate()
	id.Caveats.Add(stored.Job.Caveats...)
	id.Caveats.Add("rests on another build's work, trusted and not checked again (--trust-stored)")
}

// DescribeCaveats returns the end of the scope.
func (id *Identity) DescribeCaveats() string {
	return strings.Join(append([]string{""}, id.Caveats...), "; ")
}

// DescribeScope says in one line what a plan covers.
func DescribeScope(plan *spec.Plan) string {
	return describeSizes(plan.Sizes) + ", " + plan.DescribeInstances() + DescribeSetting(plan)
}

func describeSizes(sizes []int) string {
	first, last := sizes[0], sizes[len(sizes)-1]
	switch {
	case first == last:
		return fmt.Sprintf("n = %d", first)
	case last-first+1 == len(sizes):
		return fmt.Sprintf("n = %d..%d", first, last)
	default:
		return fmt.Sprintf("n in %v", sizes)
	}
}

// DescribeSetting is the part of the scope that follows the instances: parameters, channels, faults and bounds.
func DescribeSetting(plan *spec.Plan) string {
	var text string
	say := func(when bool, part string) {
		if when {
			text += ", " + part
		}
	}
	for _, param := range plan.Params {
		say(true, param.Name+"="+param.Value)
	}
	kind, setting := plan.Program.Signature().Kind, plan.Setting
	async := kind == kernel.KindAsync
	say(len(setting.Inputs) > 0, "every combination of inputs from "+fmt.Sprint(setting.Inputs))
	say(len(setting.Budgets) > 0, "events up to "+setting.Budgets.String())
	say(async && setting.Channels != model.Unordered && setting.Channels != model.FairLossy, "FIFO channels")
	say(async && setting.Channels == model.FairLossy, "fair-lossy FIFO channels that lose and duplicate without limit")
	say(async && setting.Channels == model.Unordered, "unordered channels")
	say(async && setting.Initiators != model.AnySubset, "every node starts")
	say(async && setting.Initiators == model.AnySubset, "any nodes start")
	say(setting.Faults.Total() > 0, "faults up to "+setting.Faults.String())
	nodesFail := async && setting.Faults.Crash+setting.Faults.Restart > 0
	say(nodesFail && setting.Crashes != model.Atomic, "crashes at any moment")
	say(nodesFail && setting.Crashes == model.Atomic, "crashes only between handlers (atomic)")
	say(setting.Faults.Total() == 0 && (async || kind == kernel.KindSync) && setting.Channels != model.FairLossy, "no faults")
	liveness := false
	for _, claim := range plan.Claims {
		liveness = liveness || claim.Kind == judge.Liveness && kind != kernel.KindSync
	}
	usual, exceptions, _ := setting.Fairness.Strengths()
	fairness := func(f model.Fairness) string { return strings.Replace(string(f), "none", "no", 1) + " fairness" }
	say(liveness, fairness(usual))
	for _, step := range slices.Sorted(maps.Keys(exceptions)) {
		say(liveness, fairness(exceptions[step])+" for "+step)
	}
	for _, claim := range plan.Claims {
		say(claim.AlmostSurely, claim.Name+" with probability 1")
	}
	for _, bound := range plan.Bounds {
		say(true, bound.Name)
	}
	for _, assumption := range plan.Assumptions {
		say(true, assumption)
	}
	say(setting.ChannelBound > 0, kernel.ChannelBoundName(setting.ChannelBound))
	return text
}
