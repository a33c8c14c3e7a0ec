package field

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/recount-checker/recount/model"
)

// Lead is the UID of the leader that a node backs, or [NoLead].
type Lead model.UID

// NoLead backs nobody, and loses to every UID.
const NoLead Lead = math.MaxInt

// String returns the UID, or "-".
func (l Lead) String() string {
	if l == NoLead {
		return "-"
	}
	return strconv.Itoa(int(l))
}

// MarshalJSON writes the UID, or the string "none".
func (l Lead) MarshalJSON() ([]byte, error) {
	if l == NoLead {
		return []byte(`"none"`), nil
	}
	return []byte(l.String()), nil
}

// Election is what a node exports for [ElectLeaders].
type Election struct {
	_ struct{}
	// Lead answers "who is my leader?".
	Lead Lead
	// Distance is to the nearest leader under [Competition], and otherwise to the Lead.
	Distance model.Distance
	// Strength and Path serve [Candidacy]: the Lead's strength, and the nodes that its candidacy came through, itself
	// first and this node left out.
	Strength int
	Path     model.Seq[model.UID]
	// Leads answers "am I a leader?".
	Leads bool
	// Beaten serves [AnchoredCompetition]: a better leader is too close to the Lead.
	Beaten bool
}

// String returns lead/distance, then any path, as in 1/2:1-3, and "!" if beaten.
func (e Election) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s/%s", e.Lead, e.Distance)
	separator := ":"
	for uid := range e.Path.All() {
		fmt.Fprintf(&text, "%s%d", separator, uid)
		separator = "-"
	}
	if e.Beaten {
		text.WriteString("!")
	}
	return text.String()
}

// Strategy is a way to elect leaders. Nil means [Competition].
type Strategy interface {
	clean(n Node) Election
	arbitrary(n Node, choose Chooser, area model.Distance) Election
	fire(c Context[Election], area model.Distance) Election
}

// ElectLeaders returns the program that elects leaders so that every node has one within area, which must be finite
// and positive. To use it as a block, keep an [Election] in the export and fire it on that [Part].
func ElectLeaders(area model.Distance, distances Metric, strategy Strategy) Program[Election] {
	if strategy == nil {
		strategy = Competition()
	}
	return elector{area, distances, strategy}
}

type elector struct {
	area      model.Distance
	distances Metric
	strategy  Strategy
}

// checkedArea refuses an area of 0, with which leaders blink for ever, and an infinite one, with which a vanished
// leader can be followed for ever.
func (e elector) checkedArea() model.Distance {
	if e.area <= 0 || e.area > model.MaxWeight {
		panic(fmt.Sprintf("the area of an election must be positive and at most %s, not %s", model.MaxWeight, e.area))
	}
	return e.area
}

func (e elector) Clean(n Node) Election { return e.strategy.clean(n) }

func (e elector) Arbitrary(n Node, choose Chooser) Election {
	return e.strategy.arbitrary(n, choose.In(e.distances), e.checkedArea())
}

func (e elector) Fire(c Context[Election]) Election {
	if c.Fresh {
		c.Self = e.Clean(c.Node)
	}
	return e.strategy.fire(c.In(e.distances), e.checkedArea())
}

func electionDistance(e Election) model.Distance { return e.Distance }

// inner reports whether a distance is less than half the area.
func inner(distance, area model.Distance) bool { return distance < area-distance }
