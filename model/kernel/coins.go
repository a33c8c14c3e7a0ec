package kernel

import (
	"iter"
	"math"
	"slices"

	"github.com/recount-checker/recount/model/lts"
)

// maxFlips stops a function that flips until it sees some outcome, whose outcomes have no end.
const maxFlips = 1 << 10

// Coins decides and records the outcomes of coins, and of an adversary's picks. The zero value always takes the first.
type Coins struct {
	script []int
	strict bool
	pick   func(n int) int
	// weighs says that pick is a source of random numbers, which a weighted coin must respect.
	weighs  bool
	flipped []int
	odds    []lts.Odds
	// turn counts the flips up to the last that has a later outcome, which is turnTo.
	turn, turnTo int
	// callStart is the number of flips made before the user's current call, and stage is as in lts.Odds.
	callStart, stage int
	node             int
}

// Scripted returns coins that give these outcomes in order. If the script does not fit the flips, [System.Apply]
// returns ErrDisabled.
func Scripted(outcomes []int) *Coins { return &Coins{script: outcomes, strict: true} }

// Picked returns coins that ask pick for an outcome from 0 to n-1, whatever its weight.
func Picked(pick func(n int) int) *Coins { return &Coins{pick: pick} }

// Random returns coins that fall with their own odds, given a source of uniform numbers from 0 to n-1.
func Random(uniform func(n int) int) *Coins { return &Coins{pick: uniform, weighs: true} }

// Choose flips a coin with n sides.
func (c *Coins) Choose(n int) int {
	if n < 1 {
		fail("Choose(%d) has no outcome: n must be at least 1", n)
	}
	return c.flip(n, n, nil)
}

// Any is an adversary's pick among n.
func (c *Coins) Any(n int) int {
	if n < 1 {
		fail("Any(%d) has no outcome: n must be at least 1", n)
	}
	return c.flip(n, 0, nil)
}

// Weighted flips a coin with a side for each weight.
func (c *Coins) Weighted(weights ...int) int {
	total := 0
	for _, weight := range weights {
		if weight < 0 || weight > math.MaxInt-total {
			fail("Weighted(%v) needs weights that are not negative, and whose sum fits an int", slices.Clone(weights))
		}
		total += weight
	}
	if total == 0 {
		fail("Weighted(%v) has no outcome: some weight must be positive", slices.Clone(weights))
	}
	return c.flip(len(weights), total, weights)
}

func (c coin) Any(n int) int               { return c.coins.Any(n) }
func (c coin) Weighted(weights ...int) int { return c.coins.Weighted(weights...) }

// flip decides among n outcomes. Total is as in lts.Odds, and nil weights are all 1.
func (c *Coins) flip(n, total int, weights []int) int {
	if len(c.flipped)-c.callStart >= maxFlips {
		fail("one call flipped more than %d coins: flip again in a later step, not in a loop", maxFlips)
	}
	possible := func(from int) int {
		for from < len(weights) && weights[from] == 0 {
			from++
		}
		return from
	}
	outcome := 0
	switch next := len(c.flipped); {
	case next < len(c.script) && c.script[next] >= 0 && c.script[next] < n:
		outcome = c.script[next]
	case c.weighs && weights != nil:
		for rest := c.pick(total); rest >= weights[outcome]; outcome++ {
			rest -= weights[outcome]
		}
	case c.pick != nil:
		outcome = c.pick(n)
	}
	if outcome = possible(outcome); outcome == n {
		outcome = possible(0)
	}
	if (c.stage%2 == 0) != (total == 0) {
		c.stage++
	}
	odds := lts.Odds{Weight: 1, Total: total, Stage: c.stage}
	if weights != nil {
		odds.Weight = weights[outcome]
	}
	c.flipped, c.odds = append(c.flipped, outcome), append(c.odds, odds)
	if later := possible(outcome + 1); later < n {
		c.turn, c.turnTo = len(c.flipped), later
	}
	return outcome
}

// Flipped returns the outcomes so far.
func (c *Coins) Flipped() []int { return c.flipped }

// Node returns the position of the node whose call is flipping, or -1 for a shared value.
func (c *Coins) Node() int { return c.node }

// Odds describes each of the outcomes so far.
func (c *Coins) Odds() []lts.Odds { return c.odds }

func (c *Coins) fitsScript() bool { return !c.strict || slices.Equal(c.script, c.flipped) }

// AllCoins yields fresh coins once for each way that a function's flips can fall, in ascending order. Call the
// function once in the body of the loop: its flips decide what comes next.
func AllCoins() iter.Seq[*Coins] {
	return func(yield func(*Coins) bool) {
		for coins := new(Coins); coins != nil && yield(coins); {
			coins = coins.following()
		}
	}
}

// following returns the coins for the next way that some flips can fall, or nil after the last.
func (c *Coins) following() *Coins {
	if c.turn == 0 {
		return nil
	}
	return &Coins{script: append(slices.Clone(c.flipped[:c.turn-1]), c.turnTo)}
}

// jointOdds returns the odds of some reactions in a row. Mostly they are those of the outcome before, which it then shares.
func jointOdds(last []lts.Odds, reactions []*lts.Reaction) []lts.Odds {
	joint := make([]lts.Odds, 0, 32)
	for _, reaction := range reactions {
		joint = append(joint, reaction.Odds...)
	}
	if slices.Equal(joint, last) {
		return last
	}
	return append([]lts.Odds(nil), joint...)
}
