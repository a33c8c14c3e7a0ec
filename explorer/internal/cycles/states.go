package cycles

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"

	"github.com/recount-checker/recount/explorer/internal/offheap"
	"github.com/recount-checker/recount/explorer/internal/tables"
)

// shelfBits keeps the offsets within a shelf of states below 2^32, even for states of megabytes.
const shelfBits = 10

// numbering numbers distinct vectors in the order added, and stores them exactly.
type numbering struct {
	shelves [][]byte
	// ends holds where each state ends in its shelf.
	ends  column[uint32]
	bytes uint64
	// index is open-addressed. A cell holds 32 bits of the hash above the state's number plus 1.
	index offheap.Block
}

var hashSeed = maphash.MakeSeed()

func encode(into []byte, v tables.Vector) []byte {
	for _, number := range v {
		if number < 0x80 {
			into = append(into, byte(number))
		} else {
			into = binary.AppendUvarint(into, uint64(number))
		}
	}
	return into
}

func hashOf(encoded []byte) uint32 { return uint32(maphash.Bytes(hashSeed, encoded)) }

func (n *numbering) encoded(state uint32) []byte {
	from := uint32(0)
	if state&(1<<shelfBits-1) != 0 {
		from = n.ends.at(state - 1)
	}
	return n.shelves[state>>shelfBits][from:n.ends.at(state)]
}

func (n *numbering) decode(state uint32, into tables.Vector) tables.Vector {
	encoded := n.encoded(state)
	for slot := range into {
		number, size := binary.Uvarint(encoded)
		into[slot], encoded = uint32(number), encoded[size:]
	}
	return into
}

func (n *numbering) home(hash uint32) int {
	return int(uint64(hash) * uint64(len(n.index.Words)) >> 32)
}

// peek reads the cell where a search for a hash begins. A run of peeks overlaps the cache misses of later adds.
func (n *numbering) peek(hash uint32) uint64 { return n.index.Words[n.home(hash)] }

// add returns the number of a state, and whether it is new. The index must have room.
func (n *numbering) add(encoded []byte, hash uint32) (state uint32, added bool) {
	cells, place := n.index.Words, n.home(hash)
	for ; cells[place] != 0; place = (place + 1) & (len(cells) - 1) {
		if state = uint32(cells[place]) - 1; uint32(cells[place]>>32) == hash && bytes.Equal(n.encoded(state), encoded) {
			return state, false
		}
	}
	state = n.ends.size
	shelf := int(state >> shelfBits)
	if shelf == len(n.shelves) {
		n.shelves = append(n.shelves, make([]byte, 0, min(shelf, 1)*len(encoded)<<shelfBits))
	}
	n.shelves[shelf] = append(n.shelves[shelf], encoded...)
	n.ends.push(uint32(len(n.shelves[shelf])))
	n.bytes += uint64(len(encoded))
	cells[place] = uint64(hash)<<32 | uint64(state+1)
	return state, true
}

// cellsFor returns the size that the index needs to take more states.
func (n *numbering) cellsFor(more int) int {
	cells := max(64, len(n.index.Words))
	for 4*(int(n.ends.size)+more) > 3*cells {
		cells *= 2
	}
	return cells
}

func (n *numbering) resize(cells int) error {
	if cells == len(n.index.Words) {
		return nil
	}
	larger, err := offheap.Alloc(cells)
	if err != nil {
		return err
	}
	old := n.index
	defer old.Free()
	n.index = larger
	for _, cell := range old.Words {
		if cell == 0 {
			continue
		}
		place := n.home(uint32(cell >> 32))
		for larger.Words[place] != 0 {
			place = (place + 1) & (cells - 1)
		}
		larger.Words[place] = cell
	}
	return nil
}
