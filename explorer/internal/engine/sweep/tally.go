package sweep

import (
	"math/big"
	"math/bits"

	"github.com/recount-checker/recount/explorer/internal/engine/syncrun"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
)

// quickTally is the part of a tally that every instance adds to, in a form that is quick to add to.
type quickTally struct {
	messages, rounds costs
	exercised        claimSet
	kinds            uint64
	// mostSteps is the length of the longest run, with its start.
	mostSteps int
}

// costs is [job.Costs] with a total of two words.
type costs struct{ runs, least, most, worst, high, low uint64 }

func (c *costs) add(index, cost uint64) {
	c.merge(&costs{runs: 1, least: cost, most: cost, worst: index, low: cost})
}

func (c *costs) merge(other *costs) {
	if c.runs == 0 {
		*c = *other
		return
	}
	if other.most > c.most || other.most == c.most && other.worst < c.worst {
		c.most, c.worst = other.most, other.worst
	}
	low, carry := bits.Add64(c.low, other.low, 0)
	c.runs, c.least, c.high, c.low = c.runs+other.runs, min(c.least, other.least), c.high+other.high+carry, low
}

func (c *costs) summary() job.Costs {
	total := new(big.Int).SetUint64(c.high)
	total.Lsh(total, 64).Add(total, new(big.Int).SetUint64(c.low))
	return job.Costs{Runs: c.runs, Min: c.least, Max: c.most, Worst: c.worst, Total: total}
}

func (l *quickTally) addTo(tally *job.Coverage, claims []judge.Claim, kinds []string) {
	tally.Messages.Add(l.messages.summary())
	tally.Rounds.Add(l.rounds.summary())
	for rest := l.exercised; rest != 0; rest &= rest - 1 {
		tally.Exercised.Add(claims[rest.first()].Name)
	}
	for i, kind := range kinds {
		if l.kinds>>i&1 != 0 {
			tally.SentKinds.Add(kind)
		}
	}
	coverVerbs(tally, l.mostSteps)
}

// coverVerbs records the verbs of a run of so many steps, with its start.
func coverVerbs(tally *job.Coverage, steps int) {
	verbs := []string{string(kernel.Start), string(kernel.Round)}
	tally.Verbs.Add(verbs[:min(steps, len(verbs))]...)
}

// leaveAll records that a run was given up after so many rounds.
func leaveAll(tally *job.Coverage, claims []judge.Claim, rounds int) {
	why := syncrun.RoundLimitReason(rounds)
	for i := range claims {
		tally.Leave(claims[i].Name, why)
	}
}

func countEnded(tally *job.Coverage, index, messages, rounds uint64) {
	one := func(cost uint64) job.Costs {
		return job.Costs{Runs: 1, Min: cost, Max: cost, Total: new(big.Int).SetUint64(cost), Worst: index}
	}
	tally.Messages.Add(one(messages))
	tally.Rounds.Add(one(rounds))
}
