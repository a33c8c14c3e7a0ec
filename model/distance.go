package model

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Distance is an edge weight or a sum of weights, in millionths. It is fixed-point because floating-point results
// differ between processors. Write 3*model.Unit for a distance of 3.
type Distance int64

const (
	// Unit is the distance 1, and the weight of an edge that has no other.
	Unit Distance = 1_000_000
	// Infinite exceeds every other distance.
	Infinite Distance = math.MaxInt64
	// MaxWeight is the largest weight of one edge.
	MaxWeight = 1_000_000_000 * Unit
)

// ParseDistance reads a decimal number such as "4.5", rounded to millionths. It refuses a number beyond ±[MaxWeight].
func ParseDistance(text string) (Distance, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, fmt.Errorf("%q is not a finite number", text)
	}
	if math.Abs(number) > float64(MaxWeight/Unit) {
		return 0, fmt.Errorf("%s is beyond the limit of %s", text, MaxWeight)
	}
	return Distance(math.Round(number * float64(Unit))), nil
}

// Plus adds a distance that is not negative. A sum too large to represent is [Infinite].
func (d Distance) Plus(other Distance) Distance {
	if d > Infinite-other {
		return Infinite
	}
	return d + other
}

// String returns the distance as a decimal number, or "inf".
func (d Distance) String() string {
	if d == Infinite {
		return "inf"
	}
	sign, size := "", uint64(d)
	if d < 0 {
		sign, size = "-", -size
	}
	digits := fmt.Sprintf("%s%d.%06d", sign, size/uint64(Unit), size%uint64(Unit))
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}

// MarshalJSON writes a decimal number, or the string "inf".
func (d Distance) MarshalJSON() ([]byte, error) {
	if d == Infinite {
		return []byte(`"inf"`), nil
	}
	return []byte(d.String()), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (d *Distance) UnmarshalJSON(data []byte) (err error) {
	if string(data) == `"inf"` {
		*d = Infinite
		return nil
	}
	*d, err = ParseDistance(string(data))
	return err
}
