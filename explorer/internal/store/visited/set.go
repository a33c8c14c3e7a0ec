// Package visited is an exact set of bit strings, built for the inner loop of a search.
//
// A key is a few words, of which only the low bits are in use. Its first 40 bits are scrambled by a bijection that
// depends on the others. The result picks a shard and a bucket, and only what the place does not imply is stored, so
// the set is exact although an entry is shorter than its key. That is quotienting, as in Cleary's compact hash table.
// A key stays the same when zero bits are added to it.
package visited

import (
	"errors"
	"math/bits"
	"sync/atomic"
)

// ErrFull says that the set may not grow.
var ErrFull = errors.New("no memory is left for more states")

var errLost = errors.New("the set lost states while it grew")

// Account approves memory.
type Account interface {
	// Reserve reports whether so many more bytes may be held, and if so counts them.
	Reserve(bytes int) bool
	Release(bytes int)
}

// Set is safe for concurrent calls of Insert, or for concurrent calls of Contains.
type Set struct {
	shards    []shard
	shardBits uint
	account   Account
	count     atomic.Uint64
}

const (
	hashBits     = 40
	hashMask     = 1<<hashBits - 1
	minShardBits = 3
	maxShardBits = 10
)

// New returns an empty set with enough shards that so many workers seldom wait for each other.
func New(workers int, account Account) *Set {
	return newSet(uint(min(max(minShardBits, bits.Len(uint(4*workers-1))), maxShardBits)), account)
}

func newSet(shardBits uint, account Account) *Set {
	s := &Set{shards: make([]shard, 1<<shardBits), shardBits: shardBits, account: account}
	for i := range s.shards {
		s.shards[i].placeBits = hashBits - shardBits
	}
	return s
}

// Len returns the number of keys.
func (s *Set) Len() uint64 { return s.count.Load() }

// Free returns the set's memory. The set must not be used again.
func (s *Set) Free() {
	for i := range s.shards {
		s.shards[i].free(s.account)
	}
}

// probe is a key on its way to a shard.
type probe struct {
	// hash holds the scrambled bits, and above them the key's index in the batch.
	hash uint64
	// high holds the key's next 64 bits.
	high uint64
}

// Batch is one goroutine's working space. The zero value is ready.
type Batch struct {
	probes  [][]probe
	offsets []uintptr
	waiting []int
	// added has a bit for each key of the batch.
	added []uint64
	keys  []uint64
	width int
}

func (b *Batch) key(p probe) []uint64 { return b.keys[int(p.hash>>hashBits)*b.width:][:b.width] }

// fold spreads a word over 64 bits, and maps 0 to 0.
func fold(word, odd uint64) uint64 {
	high, low := bits.Mul64(word, odd)
	return high ^ low
}

const golden = 0x9E3779B97F4A7C15

// scramble is a bijection on the low 40 bits of x.
func scramble(x uint64) uint64 {
	x = x * 0x9E3779B97F & hashMask
	x = (x ^ x>>21) * 0x6A09E667F3 & hashMask
	return x ^ x>>20
}

// highWord returns the index-th word of a key's bits from the 40th on.
func highWord(key []uint64, index int) (word uint64) {
	if index < len(key) {
		word = key[index] >> hashBits
	}
	if index+1 < len(key) {
		word |= key[index+1] << (64 - hashBits)
	}
	return word
}

func hashOf(key []uint64) uint64 {
	rest := fold(key[0]>>hashBits, golden)
	for i, word := range key[1:] {
		rest += fold(word, uint64(2*i+3)*golden)
	}
	return scramble(key[0] ^ rest)
}

// spread sorts the keys into their shards. The first two cases are hashOf and highWord, unrolled.
func (s *Set) spread(b *Batch) {
	probes, keys, shift := b.probes, b.keys, (hashBits-s.shardBits)&63
	switch b.width {
	case 1:
		for i, key := range keys {
			hash := scramble(key ^ fold(key>>hashBits, golden))
			list := &probes[hash>>shift]
			*list = append(*list, probe{hash | uint64(i)<<hashBits, key >> hashBits})
		}
	case 2:
		for i := 0; i+1 < len(keys); i += 2 {
			low, high := keys[i], keys[i+1]
			hash := scramble(low ^ (fold(low>>hashBits, golden) + fold(high, 3*golden&(1<<64-1))))
			list := &probes[hash>>shift]
			*list = append(*list, probe{hash | uint64(i)<<(hashBits-1), low>>hashBits | high<<(64-hashBits)})
		}
	default:
		for i := range len(keys) / b.width {
			key := keys[i*b.width:][:b.width]
			hash := hashOf(key)
			list := &probes[hash>>shift]
			*list = append(*list, probe{hash | uint64(i)<<hashBits, highWord(key, 0)})
		}
	}
}

func highBytes(keyBits int) int { return (max(0, keyBits-hashBits) + 7) / 8 }

// Insert adds up to 2^24 keys of so many words each, none of which has more than keyBits bits. It moves those that were
// new to the front, in order, with a byte of the caller's for each, and counts them. After an error, they are still all that it added.
func (s *Set) Insert(b *Batch, keys []uint64, labels []uint8, width, keyBits int) (added int, err error) {
	if len(b.probes) != len(s.shards) {
		b.probes = make([][]probe, len(s.shards))
	}
	b.keys, b.width = keys, width
	b.added = append(b.added[:0], make([]uint64, len(keys)/width/64+1)...)
	s.spread(b)
	err = s.drain(b, highBytes(keyBits))
	added = b.compact(labels)
	s.count.Add(uint64(added))
	return added, err
}

// drain inserts each shard's probes. It leaves for later the shards that another worker holds, and waits for one only
// when it has nothing else to do.
func (s *Set) drain(b *Batch, highBytes int) (err error) {
	insert := func(i int) {
		if err == nil {
			err = s.shards[i].insert(b, b.probes[i], highBytes, s.account)
		}
		s.shards[i].mu.Unlock()
		b.probes[i] = b.probes[i][:0]
	}
	waiting := b.waiting[:0]
	for i, list := range b.probes {
		if len(list) > 0 {
			waiting = append(waiting, i)
		}
	}
	for b.waiting = waiting; len(waiting) > 0; {
		busy := waiting[:0]
		for _, i := range waiting {
			if s.shards[i].mu.TryLock() {
				insert(i)
			} else {
				busy = append(busy, i)
			}
		}
		if len(busy) == len(waiting) && !s.growAnother(&s.shards[busy[0]]) {
			s.shards[busy[0]].mu.Lock()
			insert(busy[0])
			busy = busy[1:]
		}
		waiting = busy
	}
	return err
}

// growAnother uses the wait for a shard that is growing. The shards fill evenly, so the others are about to grow too.
func (s *Set) growAnother(awaited *shard) (grew bool) {
	for i := 0; i < len(s.shards) && !grew && awaited.growing.Load(); i++ {
		if other := &s.shards[i]; other.mu.TryLock() {
			room := capacity(other.buckets)
			grew = !other.lost && other.count > room-room/64 && other.grow(room+1, 0, s.account) == nil
			other.mu.Unlock()
		}
	}
	return grew
}

func (b *Batch) compact(labels []uint8) (kept int) {
	keys, width := b.keys, b.width
	for block, marks := range b.added {
		for ; marks != 0; marks, kept = marks&(marks-1), kept+1 {
			from := block*64 + bits.TrailingZeros64(marks)
			for i := range width {
				keys[kept*width+i] = keys[from*width+i]
			}
			labels[kept] = labels[from]
		}
	}
	return kept
}

// Contains reports whether the set holds a key.
func (s *Set) Contains(key []uint64) bool {
	hash := hashOf(key)
	return s.shards[hash>>(hashBits-s.shardBits)].find(hash, key) >= 0
}
