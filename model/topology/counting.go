package topology

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// Counts used for seeking saturate at huge. That is enough, since every index is smaller: dividing one by a saturated
// count gives 0, as dividing by the true count would.
const huge = math.MaxUint64

func times(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return low
	}
	return huge
}

func plus(a, b uint64) uint64 {
	if sum, carry := bits.Add64(a, b, 0); carry == 0 {
		return sum
	}
	return huge
}

func saturate(count *big.Int) uint64 {
	if count.IsUint64() {
		return count.Uint64()
	}
	return huge
}

func factorial(n int) uint64 {
	product := uint64(1)
	for i := 2; i <= n && product != huge; i++ {
		product = times(product, uint64(i))
	}
	return product
}

func binomial(n, k int) uint64 {
	if k < 0 || k > n {
		return 0
	}
	ways := uint64(1)
	for i := range uint64(min(k, n-k)) {
		high, low := bits.Mul64(ways, uint64(n)-i)
		if high > i {
			return huge
		}
		ways, _ = bits.Div64(high, low, i+1)
	}
	return ways
}

func bigFactorial(n int) *big.Int { return new(big.Int).MulRange(1, int64(n)) }

func bigBinomial(n, k int) *big.Int { return new(big.Int).Binomial(int64(n), int64(k)) }

// identity returns the numbers below n.
func identity(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// permute rearranges items into their permutation of the given lexicographic rank.
func permute[T any](items []T, rank uint64) {
	for i := 0; rank > 0; i++ {
		each := factorial(len(items) - i - 1)
		pick := i + int(rank/each)
		item := items[pick]
		copy(items[i+1:], items[i:pick])
		items[i], rank = item, rank%each
	}
}

// nextPermutation steps distinct items to their lexicographic successor, which must exist.
func nextPermutation(items []int) {
	i := len(items) - 2
	for items[i] > items[i+1] {
		i--
	}
	j := len(items) - 1
	for items[j] < items[i] {
		j--
	}
	items[i], items[j] = items[j], items[i]
	slices.Reverse(items[i+1:])
}

// combination returns the k numbers below n that have the given lexicographic rank among such sets.
func combination(n, k int, rank uint64) []int {
	chosen := make([]int, 0, k)
	for next := 0; len(chosen) < k; next++ {
		if len(chosen) == k-1 {
			return append(chosen, next+int(rank))
		}
		if with := binomial(n-next-1, k-len(chosen)-1); rank < with {
			chosen = append(chosen, next)
		} else {
			rank -= with
		}
	}
	return chosen
}

// weakOrders returns, for each size up to n, the number of rankings with ties allowed (OEIS A000670).
func weakOrders(n int) []*big.Int {
	counts := []*big.Int{big.NewInt(1)}
	for size := 1; size <= n; size++ {
		sum, ways := new(big.Int), big.NewInt(1)
		for least := 1; least <= size; least++ {
			ways.Mul(ways, big.NewInt(int64(size-least+1))).Quo(ways, big.NewInt(int64(least)))
			sum.Add(sum, new(big.Int).Mul(ways, counts[size-least]))
		}
		counts = append(counts, sum)
	}
	return counts
}

// labelled counts the networks of a family on n labelled nodes, without listing them.
func labelled(family Family, n int) *big.Int {
	switch family {
	case Tree:
		return new(big.Int).Exp(big.NewInt(int64(n)), big.NewInt(int64(max(n-2, 0))), nil)
	case Connected:
		// All graphs, less those in which the first node's component has k < n nodes.
		connected := make([]*big.Int, n+1)
		for size := 1; size <= n; size++ {
			connected[size] = powerOfTwo(size * (size - 1) / 2)
			for k := 1; k < size; k++ {
				rest := powerOfTwo((size - k) * (size - k - 1) / 2)
				connected[size].Sub(connected[size], product(bigBinomial(size-1, k-1), connected[k], rest))
			}
		}
		return connected[n]
	default:
		// Wright's recurrence: signed counts the digraphs by inclusion and exclusion over their source components.
		signed, strong := make([]*big.Int, n+1), make([]*big.Int, n+1)
		for size := 1; size <= n; size++ {
			signed[size], strong[size] = powerOfTwo(size*(size-1)), new(big.Int)
			for k := 1; k < size; k++ {
				signed[size].Sub(signed[size], product(bigBinomial(size, k), powerOfTwo((size-1)*(size-k)), signed[k]))
				strong[size].Add(strong[size], product(bigBinomial(size-1, k-1), strong[k], signed[size-k]))
			}
			strong[size].Add(strong[size], signed[size])
		}
		return strong[n]
	}
}

func powerOfTwo(exponent int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

func product(factors ...*big.Int) *big.Int {
	result := big.NewInt(1)
	for _, factor := range factors {
		result.Mul(result, factor)
	}
	return result
}
