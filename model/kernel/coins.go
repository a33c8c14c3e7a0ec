package kernel

import (
	"iter"
	"slices"
)

// maxFlips stops a function that flips until it sees some outcome, whose outcomes have no end.
const maxFlips = 1 << 10

// Coins decides and records the outcomes of Choose. The zero value always chooses 0.
type Coins struct {
	script  []int
	strict  bool
	pick    func(n int) int
	flipped []int
	sides   []int
	// callStart is the number of flips made before the user's current call.
	callStart int
}

// Scripted returns coins that give these outcomes in order. If the script does not fit the flips, [System.Apply]
// returns ErrDisabled.
func Scripted(outcomes []int) *Coins { return &Coins{script: outcomes, strict: true} }

// Picked returns coins that ask pick for a number from 0 to n-1.
func Picked(pick func(n int) int) *Coins { return &Coins{pick: pick} }

// Choose flips a coin with n sides.
func (c *Coins) Choose(n int) int {
	if n < 1 {
		fail("Choose(%d) has no outcome: n must be at least 1", n)
	}
	if len(c.flipped)-c.callStart >= maxFlips {
		fail("one call flipped more than %d coins: flip again in a later step, not in a loop", maxFlips)
	}
	outcome := 0
	if next := len(c.flipped); next < len(c.script) && c.script[next] >= 0 && c.script[next] < n {
		outcome = c.script[next]
	} else if c.pick != nil {
		outcome = c.pick(n)
	}
	c.flipped, c.sides = append(c.flipped, outcome), append(c.sides, n)
	return outcome
}

// Flipped returns the outcomes so far.
func (c *Coins) Flipped() []int { return c.flipped }

func (c *Coins) fitsScript() bool { return !c.strict || slices.Equal(c.script, c.flipped) }

// AllCoins yields fresh coins once for each way that a function's flips can fall, in ascending order. Call the
// function once in the body of the loop: its flips decide what comes next.
func AllCoins() iter.Seq[*Coins] {
	return func(yield func(*Coins) bool) {
		for coins := new(Coins); yield(coins); {
			last := len(coins.flipped) - 1
			for last >= 0 && coins.flipped[last] == coins.sides[last]-1 {
				last--
			}
			if last < 0 {
				return
			}
			prefix := append(slices.Clone(coins.flipped[:last]), coins.flipped[last]+1)
			coins = &Coins{script: prefix}
		}
	}
}
