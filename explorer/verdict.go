package explorer

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/recount-checker/recount/explorer/internal/drive/records"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// conclude is the one place where a verdict is made. Every property starts inconclusive, and holds only if nothing
// stands in the way.
func conclude(record *records.Record) *Result {
	id := &record.Job
	result := &Result{
		Algorithm: id.Algorithm, Verdict: Inconclusive, Sizes: []SizeResult{}, Properties: []PropertyResult{},
	}
	total := result.addSizes(record)
	result.Scope = id.Scope + describeReductions(record, total.Reductions) + describeFair(total.Fair) +
		record.DescribeBreadth() + id.DescribeCaveats()
	result.Reductions, result.PrunedBy, result.Notes = total.Reductions, total.Pruned, slices.Clone(total.Notes)
	if record.Hunt != nil {
		result.addHunt(record)
	}
	gap := coverageGap(record, &total)
	for _, claim := range id.Claims {
		property := PropertyResult{Name: claim.Name, Statement: claim.Statement, AlmostSurely: claim.AlmostSurely, Verdict: Inconclusive}
		if record.Least != nil && record.Least.Trace.Violation.Property == claim.Name {
			property.Verdict = Violated
		} else if property.Reason = cmp.Or(gap, obstacle(claim, &total)); property.Reason == "" {
			property.Verdict = Holds
		} else if result.Reason == "" {
			result.Reason = cmp.Or(gap, claim.Name+": "+property.Reason)
		}
		result.Properties = append(result.Properties, property)
	}
	if record.Least != nil {
		result.refute(record)
		return result
	}
	result.Stopped, result.Exhaustive = !record.Finished, gap == "" && len(total.Undecided) == 0
	result.Unexercised = unexercised(id, &total)
	for _, what := range slices.Sorted(maps.Keys(record.Tried)) {
		result.Notes = append(result.Notes, fmt.Sprintf("tried %s: %d", what, record.Tried[what]))
	}
	if len(id.Claims) == 0 {
		result.Reason = cmp.Or(gap, "vacuous: no property is claimed or selected")
	}
	if result.Reason == "" {
		result.Verdict = Holds
	}
	return result
}

// coverageGap says why the record proves nothing of any property, or returns "".
func coverageGap(record *records.Record, total *job.Coverage) string {
	switch {
	case record.Least != nil:
		return "the check stopped at the first violation"
	case !record.Finished:
		return "stopped early: " + cmp.Or(record.Stopped, "it did not finish")
	case record.Hunt != nil:
		return huntGap(record.Hunt)
	case record.Job.Sampled:
		return fmt.Sprintf("sampled: %d runs found no violation, which proves nothing of the rest", total.Instances)
	case record.Shards > 1:
		return fmt.Sprintf("shard %d/%d found no violation; merge all shards for a verdict", record.Shard, record.Shards)
	case total.Instances == 0:
		return "vacuous: the scope has no instance"
	}
	return ""
}

// obstacle says why one property is not proved although the whole scope was covered, or returns "".
func obstacle(claim records.Claim, total *job.Coverage) string {
	why, undecided := total.Undecided[claim.Name]
	unheard := lacking(claim.Signals, total.Signals)
	switch {
	case undecided:
		return cmp.Or(why, "it was not decided")
	case claim.Kind == judge.Liveness && len(total.Pruned) > 0:
		return "liveness is not claimed where a bound cuts runs short: " + strings.Join(total.Pruned, ", ")
	case unheard != nil:
		return "vacuous: no run has any " + unheard[0]
	case !claim.CanBeVacuous || slices.Contains(total.Exercised, claim.Name):
		return ""
	case claim.Kind == judge.Sometimes:
		return "vacuous: no reachable state satisfies it"
	case claim.Kind == judge.End:
		return "vacuous: no run ends in a state that it speaks of"
	default:
		return "vacuous: its premise never came true"
	}
}

func (r *Result) refute(record *records.Record) {
	trace := record.Least.Trace
	r.Verdict, r.Reason, r.Notes = Violated, "", append(r.Notes, record.Least.Notes...)
	r.Counterexample = &Counterexample{
		Property: trace.Violation.Property, N: trace.N(), Steps: trace.Len(), Faults: record.Least.Faults,
		LoopStart: trace.LoopStart, Message: trace.Violation.Message, Trace: trace,
	}
	if !record.Finished {
		r.Notes = append(r.Notes, "there may be a smaller counterexample, as the work stopped early: "+record.Stopped)
	}
}

// addSizes lists what was covered, up to the size of the counterexample, and returns its sum.
func (r *Result) addSizes(record *records.Record) (total job.Coverage) {
	add := func(size records.Size, instances *big.Int) {
		total.Add(size.Coverage)
		if size.Placements == nil && !record.Job.Sampled {
			size.Placements = instances
		}
		r.Sizes = append(r.Sizes, SizeResult{
			N: size.N, Instances: instances, Placements: size.Placements, States: size.States, Transitions: size.Transitions,
			Messages: costs(size.Messages), Rounds: costs(size.Rounds), StabilizationRounds: size.Settling,
			Depth: size.Depth,
		})
		if added := &r.Sizes[len(r.Sizes)-1]; slices.Contains(size.Verbs, string(kernel.Activate)) {
			added.StabilizationRounds, added.StabilizationMoves = nil, size.Settling
		}
	}
	least := record.Least
	if record.Hunt != nil { // It takes its sizes side by side.
		least = nil
	}
	for _, size := range record.Sizes {
		if least == nil || size.N < cmp.Or(least.DrawnAt, least.Trace.N()) {
			add(size, new(big.Int).SetUint64(size.Instances))
		}
	}
	if least != nil {
		n := cmp.Or(least.DrawnAt, least.Trace.N())
		add(records.Size{N: n, Coverage: least.Coverage}, cmp.Or(least.Instances, big.NewInt(1)))
	}
	return total
}

func costs(c job.Costs) *Costs {
	if c.Runs == 0 {
		return nil
	}
	return &Costs{Min: c.Min, Max: c.Max, Total: c.Total}
}

func describeReductions(record *records.Record, applied []string) string {
	switch {
	case record.Job.Sampled:
		return ""
	case len(applied) == 0:
		return ", no reduction"
	default:
		return ", reduced by " + strings.Replace(strings.Join(applied, " and "), " and ", ", ", max(0, len(applied)-2))
	}
}

func describeFair(steps []string) string {
	if len(steps) == 0 {
		return ""
	}
	return "; fair steps: " + strings.Join(steps, ", ")
}

func lacking(goals, seen []string) (missing []string) {
	for _, goal := range goals {
		if !slices.Contains(seen, goal) {
			missing = append(missing, goal)
		}
	}
	return missing
}

func unexercised(id *records.Identity, total *job.Coverage) Unexercised {
	never := Unexercised{
		MessageKinds: lacking(id.MessageKinds, total.SentKinds),
		Actions:      append(lacking(id.Verbs, total.Verbs), lacking(id.Moves, total.Moves)...),
	}
	for _, claim := range id.Claims {
		if claim.CanBeVacuous && !slices.Contains(total.Exercised, claim.Name) || lacking(claim.Signals, total.Signals) != nil {
			never.Premises = append(never.Premises, claim.Name)
		}
	}
	return never
}
