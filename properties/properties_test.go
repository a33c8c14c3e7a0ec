package properties_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
	"github.com/recount-checker/recount/properties"
)

// acted plays a script: a word for each node, and in it a letter for each round. L is leader, F follower, and a dot
// unknown. A node sends one message a round until its last letter, or for ever if it then loops to its second.
type acted struct {
	script []string
	loops  bool
}

type part struct {
	word  string
	round int
}

func (p part) status() model.Status {
	return map[byte]model.Status{'L': model.Leader, 'F': model.Follower}[p.word[p.round]]
}

func (acted) Knows() model.Knowledge    { return model.KnowsUID }
func (a acted) Start(n model.Node) part { return part{word: a.script[n.UID()-1]} }

func (a acted) Send(p part, _ model.Port) (bool, bool) {
	return true, a.loops || p.round < len(p.word)-1
}

func (a acted) Step(p part, _ model.Round[bool]) part {
	if p.round < len(p.word)-1 {
		p.round++
	} else if a.loops {
		p.round = 1
	}
	return p
}

// verdict judges the script's one run.
func (a acted) verdict(property properties.Property) string {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	program, err := kernel.NewSync(a)
	must(err)
	instance, err := topology.Selection{}.One(topology.Rings, model.KnowsUID, len(a.script))
	must(err)
	sys, err := kernel.NewSystem(program, instance, model.Setting{})
	must(err)
	step, err := sys.Apply(nil, kernel.Action{Verb: kernel.Start}, nil)
	var run kernel.Run
	var seen kernel.Index
	for ; err == nil && !run.Lasso; step, err = sys.Apply(step.State, kernel.Action{Verb: kernel.Round}, nil) {
		number, added := seen.Add(step.State)
		run = kernel.Run{Steps: append(run.Steps, step), Lasso: !added, LoopStart: number}
	}
	claim := property.Claim()
	found, err := claim.Judge(sys, run)
	must(err)
	if found == nil {
		return "holds"
	}
	return fmt.Sprintf("step %d: %s", found.Step, found.Sentence(&instance))
}

func play(script ...string) acted { return acted{script: script} }
func loop(script ...string) acted { return acted{script: script, loops: true} }

func ExampleInvariant() {
	fewFollowers := properties.Invariant("few-followers", properties.Nodes(part.status,
		func(w properties.World[model.Status]) error {
			if 2*w.Count(model.Follower) > w.Size() {
				return w.Blame("most nodes follow", model.Follower)
			}
			return nil
		}))
	fmt.Println(play(".FF", "..L", "..F").verdict(fewFollowers))
	// Output: step 2: most nodes follow (nodes 1 and 3)
}

func TestEachPropertyPassesOneRunAndCatchesAnother(t *testing.T) {
	leads := properties.Some(func(p part) bool { return p.status() == model.Leader })
	follows := properties.Some(func(p part) bool { return p.status() == model.Follower })
	two := func(properties.Facts) properties.Range { return properties.Exactly(2) }
	pairs := properties.PhaseMessageBound(func(round int) int { return round / 2 }, func(properties.Facts) int { return 3 })
	for _, c := range []struct {
		property  properties.Property
		good, bad acted
		want      string
	}{
		{properties.UniqueLeader(part.status), play("LF", ".L"), play(".LL", "..L"), "step 2: there is more than one leader (nodes 1 and 2)"},
		{properties.LeaderElected(part.status), play(".L", ".."), play(".L.", "..F"), "step 2: nobody is leader"},
		{properties.LeaderElected(part.status), loop(".L"), play(".L", ".L"), "step 1: there is more than one leader"},
		{properties.LeaderElected(part.status), loop(".LL"), loop(".L."), "step 3: the run never ends"},
		{properties.MaxUIDElected(part.status), play("..", ".L"), play(".L", ".L"), "step 1: a leader does not have the largest UID (node 1)"},
		{properties.MinUIDElected(part.status), play(".L", ".."), play("..", "L."), "step 0: a leader does not have the smallest UID (node 2)"},
		{properties.LeaderStable(part.status), play("F.LL"), play(".LF"), "step 2: a leader stopped being leader (node 1)"},
		{properties.AllDecide(part.status), play(".L", ".F"), play(".L", "F."), "step 1: not every node has decided (node 2)"},
		{properties.NoDeadlock(func(p part) bool { return p.round == 2 }), play("..."), play("...", ".."), "(node 2)"},
		{properties.Termination(), play("..."), loop("..."), "step 3: the run repeats for ever"},
		{properties.EndsIn("p", leads), play(".L"), play("L."), "the run ends, but no node"},
		{properties.MessageBound(two), play("..", ".."), play("...", ".."), "takes 3 messages, above the bound of 2"},
		{properties.MessageBound(two), play("..."), play(".."), "below the bound of 2"},
		{properties.RoundBound(two), play("...", ".."), play("...."), "takes 3 rounds, above"},
		{properties.RoundBound(two), play("..."), loop(".."), "never ends"},
		{pairs, play(".....", "..."), play("....", "...."), "phase 1 takes 4 messages"},
		{properties.Invariant("p", leads).Given(follows), play("..F", "..L"), play("..F", ".L."), "step 2"},
		{properties.Eventually("p", leads), loop("L.."), loop("..."), "never comes true"},
		{properties.Eventually("p", leads), play(".L."), play("..."), "never comes true"},
		{properties.LeadsTo("p", follows, leads), loop(".LF"), loop("LF."), "never follows"},
		{properties.LeadsTo("p", follows, leads), play("FL."), play("FLF"), "never follows"},
		{properties.EventuallyAlways("p", leads), loop(".LL"), loop("LL."), "for good"},
		{properties.AlwaysEventually("p", leads), loop("..L"), loop("L.."), "from some point on"},
	} {
		require.NoError(t, c.property.Claim().Err)
		assert.Equal(t, "holds", c.good.verdict(c.property), "%s on %v", c.property.Claim().Name, c.good)
		assert.Contains(t, c.bad.verdict(c.property), c.want, "%s on %v", c.property.Claim().Name, c.bad)
	}
}
