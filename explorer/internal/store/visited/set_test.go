package visited_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/internal/store/visited"
)

type account struct {
	limit int64
	held  atomic.Int64
}

func (a *account) Reserve(bytes int) bool {
	if a.held.Add(int64(bytes)) > a.limit && a.limit > 0 {
		a.Release(bytes)
		return false
	}
	return true
}

func (a *account) Release(bytes int) { a.held.Add(-int64(bytes)) }

const mostWords = 4

type key = [mostWords]uint64

// neighbour flips one bit of a key, so that any bit that the set ignored would merge two keys.
func neighbour(random *rand.Rand, k key, bits int) key {
	bit := random.IntN(bits)
	k[bit/64] ^= 1 << (bit % 64)
	return k
}

func TestHoldsExactlyWhatAMapHoldsWhileKeysWiden(t *testing.T) {
	for _, widths := range [][]int{{12}, {40}, {41, 64}, {20, 56, 65, 72, 80}, {104, 105, 128}, {30, 129, 256}} {
		t.Run(fmt.Sprint(widths), func(t *testing.T) {
			random, memory := rand.New(rand.NewPCG(1, 2)), &account{}
			set, want, known := visited.New(1, memory), map[key]bool{}, []key{{}}
			var batch visited.Batch
			const rounds, size = 30, 1500
			for round := range rounds {
				bits := widths[round*len(widths)/rounds]
				width := (bits + 63) / 64
				var keys, wantKeys []uint64
				var labels, wantLabels []uint8
				for i := range size {
					k := known[random.IntN(len(known))]
					if i%4 != 0 {
						k = neighbour(random, k, bits)
					}
					keys, labels = append(keys, k[:width]...), append(labels, uint8(i))
					if !want[k] {
						want[k], known = true, append(known, k)
						wantKeys, wantLabels = append(wantKeys, k[:width]...), append(wantLabels, uint8(i))
					}
				}
				added, err := set.Insert(&batch, keys, labels, width, bits)
				require.NoError(t, err)
				require.True(t, slices.Equal(wantKeys, keys[:added*width]) && slices.Equal(wantLabels, labels[:added]))
			}

			var saved bytes.Buffer
			require.NoError(t, set.Save(&saved))
			set.Free()
			assert.Zero(t, memory.held.Load())
			loaded, err := visited.Load(&saved, slices.Max(widths), memory)
			require.NoError(t, err)
			defer loaded.Free()
			assert.Equal(t, uint64(len(want)), loaded.Len())
			assert.False(t, slices.ContainsFunc(known, func(k key) bool {
				other := neighbour(random, k, 64*mostWords)
				return loaded.Contains(k[:]) != want[k] || loaded.Contains(other[:]) != want[other]
			}))
		})
	}
}

func consecutive(from, count int) []uint64 {
	keys := make([]uint64, count)
	for i := range keys {
		keys[i] = uint64(from + i)
	}
	return keys
}

func TestEachKeyIsNewToOneWorker(t *testing.T) {
	const workers, batches, size = 4, 100, 3000
	set := visited.New(workers, &account{})
	defer set.Free()
	var total atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			var batch visited.Batch
			for i := range batches {
				added, err := set.Insert(&batch, consecutive(i*size, size), make([]uint8, size), 1, 32)
				if assert.NoError(t, err) {
					total.Add(int64(added))
				}
			}
		})
	}
	group.Wait()
	assert.Equal(t, int64(batches*size), total.Load())
}

func TestShardsOfManyPagesKeepEveryKeyAsTheyGrow(t *testing.T) {
	const batches, size = 500, 8000
	set := visited.New(1, &account{})
	defer set.Free()
	var batch visited.Batch
	for _, want := range []int{size, 0} {
		for i := range batches {
			added, err := set.Insert(&batch, consecutive(i*size, size), make([]uint8, size), 1, 64)
			require.NoError(t, err)
			require.Equal(t, want, added)
		}
	}
}

func TestAFullSetReportsAllThatItAdded(t *testing.T) {
	memory := &account{limit: 100_000}
	set := visited.New(1, memory)
	defer set.Free()
	var batch visited.Batch
	const size = 1000
	for i := range 100 {
		keys := consecutive(i*size, size)
		added, err := set.Insert(&batch, keys, make([]uint8, size), 1, 32)
		for _, k := range consecutive(i*size, size) {
			require.Equal(t, slices.Contains(keys[:added], k), set.Contains([]uint64{k}))
		}
		if err != nil {
			require.ErrorIs(t, err, visited.ErrFull)
			return
		}
	}
	t.Fatal("the set passed its limit")
}

// BenchmarkInsert measures one batched random access to memory, with what the set adds to it.
func BenchmarkInsert(b *testing.B) {
	for _, held := range []int{1 << 20, 10 << 20} {
		b.Run(fmt.Sprint(held), func(b *testing.B) {
			const size = 4096
			set, keys, labels := visited.New(1, &account{}), make([]uint64, size), make([]uint8, size)
			defer set.Free()
			var batch visited.Batch
			next := 0
			insert := func() {
				for i := range keys {
					keys[i] = uint64(next + i)
				}
				next = (next + size) % held
				_, err := set.Insert(&batch, keys, labels, 1, 32)
				require.NoError(b, err)
			}
			for range held / size {
				insert()
			}
			for b.Loop() {
				insert()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*size), "ns/key")
		})
	}
}
