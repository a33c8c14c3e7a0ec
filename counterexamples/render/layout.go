package render

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/recount-checker/recount/model"
)

type point struct{ x, y float64 }

// placement puts each node in a box whose corner is the origin, with neighbours about 1 apart.
type placement struct {
	points []point
	size   point
	// round says that the nodes lie on a circle, clockwise from the top.
	round bool
	// columns is the width of a grid, and 0 for any other network.
	columns int
}

// place draws rings and complete graphs as circles, grids as grids, and the rest so that distances on the page follow
// distances in the network. The same network always gets the same picture.
func place(net *model.Network) placement {
	near := neighbours(net)
	n, ends := len(near), 0
	for _, others := range near {
		ends += len(others)
	}
	var p placement
	if net.IsRing() || ends == 0 || ends == n*(n-1) {
		p.points, p.round = circle(n), true
	} else if p.columns = gridColumns(near); p.columns > 0 {
		for position := range n {
			p.points = append(p.points, point{float64(position % p.columns), float64(position / p.columns)})
		}
	} else {
		p.points = spread(level(relax(near)))
	}
	corner := p.points[0]
	for _, at := range p.points {
		corner = point{min(corner.x, at.x), min(corner.y, at.y)}
	}
	for i, at := range p.points {
		// Rounding hides the last bits, in which processors differ.
		at = point{math.Round((at.x-corner.x)*1000) / 1000, math.Round((at.y-corner.y)*1000) / 1000}
		p.points[i], p.size = at, point{max(p.size.x, at.x), max(p.size.y, at.y)}
	}
	return p
}

// neighbours lists each node's distinct neighbours in ascending order, whichever way the links run.
func neighbours(net *model.Network) [][]int {
	near := make([][]int, net.Size())
	for _, link := range net.Links() {
		if link.From != link.To {
			near[link.From], near[link.To] = append(near[link.From], link.To), append(near[link.To], link.From)
		}
	}
	for position := range near {
		slices.Sort(near[position])
		near[position] = slices.Compact(near[position])
	}
	return near
}

func circle(n int) []point {
	if n <= 2 {
		return []point{{0, 0}, {1, 0}}[:n]
	}
	radius := 0.5 / math.Sin(math.Pi/float64(n))
	points := make([]point, n)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		points[i] = point{radius * sin, -radius * cos}
	}
	return points
}

// gridColumns returns the width of a grid that is numbered row by row, or 0. A line is a grid of one row.
func gridColumns(near [][]int) int {
	n, columns := len(near), len(near)
	if len(near[0]) == 2 {
		columns = near[0][1]
	}
	for position, actual := range near {
		var expected []int
		for i, other := range []int{position - columns, position - 1, position + 1, position + columns} {
			if sideways := i == 1 || i == 2; other >= 0 && other < n && (!sideways || other/columns == position/columns) {
				expected = append(expected, other)
			}
		}
		if !slices.Equal(actual, expected) {
			return 0
		}
	}
	return columns
}

// spring holds two nodes at their distance in the network. A one-sided spring moves only the first.
type spring struct {
	a, b     int
	length   float64
	oneSided bool
}

// springs joins every pair of a small network. In a large one, it joins each node to its neighbours and to a few
// pivots that lie far apart.
func springs(near [][]int) []spring {
	const budget = 90_000
	n := len(near)
	pivots := min(n, max(budget/n, 12))
	var all []spring
	nearest := slices.Repeat([]int{math.MaxInt}, n)
	for range pivots {
		pivot := slices.Index(nearest, slices.Max(nearest))
		for position, length := range hops(near, pivot) {
			if nearest[position] = min(nearest[position], length); length > 1 {
				all = append(all, spring{position, pivot, float64(length), true})
			}
		}
	}
	for a, others := range near {
		for _, b := range others {
			all = append(all, spring{a, b, 1, false})
		}
	}
	return all
}

// hops measures from one node. What it cannot reach, it puts just beyond the rest.
func hops(near [][]int, from int) []int {
	lengths := slices.Repeat([]int{-1}, len(near))
	lengths[from] = 0
	for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
		for _, next := range near[queue[0]] {
			if lengths[next] < 0 {
				lengths[next], queue = lengths[queue[0]]+1, append(queue, next)
			}
		}
	}
	beyond := slices.Max(lengths) + 2
	for position, length := range lengths {
		if length < 0 {
			lengths[position] = beyond
		}
	}
	return lengths
}

// relax minimises stress by stochastic gradient descent (Zheng, Pawar and Goodman, 2018), from a fixed seed.
func relax(near [][]int) []point {
	const passes, lastRate = 40, 0.05
	random := rand.New(rand.NewPCG(1, 2))
	points := make([]point, len(near))
	for i := range points {
		points[i] = point{random.Float64(), random.Float64()}
	}
	all, firstRate := springs(near), 1.0
	for _, s := range all {
		firstRate = max(firstRate, s.length*s.length)
	}
	for pass := range passes {
		rate := firstRate * math.Pow(lastRate/firstRate, float64(pass)/(passes-1))
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		for _, s := range all {
			a, b := &points[s.a], &points[s.b]
			dx, dy := a.x-b.x, a.y-b.y
			distance := max(math.Sqrt(dx*dx+dy*dy), 1e-9)
			pull := min(rate/(s.length*s.length), 1) * (distance - s.length) / distance / 2
			if a.x, a.y = a.x-pull*dx, a.y-pull*dy; !s.oneSided {
				b.x, b.y = b.x+pull*dx, b.y+pull*dy
			}
		}
	}
	return points
}

// spread enlarges a picture whose nodes crowd round a hub, so that they do not cover each other.
func spread(points []point) []point {
	const mostCompared, room, mostZoom = 2000, 0.55, 2.5
	if len(points) > mostCompared {
		return points
	}
	closest := room
	for i, p := range points {
		for _, q := range points[:i] {
			closest = min(closest, math.Hypot(p.x-q.x, p.y-q.y))
		}
	}
	zoom := min(room/closest, mostZoom)
	for i, p := range points {
		points[i] = point{p.x * zoom, p.y * zoom}
	}
	return points
}

// level turns a picture so that its longest axis lies across the page.
func level(points []point) []point {
	var mean point
	for _, p := range points {
		mean = point{mean.x + p.x/float64(len(points)), mean.y + p.y/float64(len(points))}
	}
	var xx, xy, yy float64
	for _, p := range points {
		dx, dy := p.x-mean.x, p.y-mean.y
		xx, xy, yy = xx+dx*dx, xy+dx*dy, yy+dy*dy
	}
	sin, cos := math.Sincos(math.Atan2(2*xy, xx-yy) / 2)
	for i, p := range points {
		points[i] = point{p.x*cos + p.y*sin, p.y*cos - p.x*sin}
	}
	return points
}
