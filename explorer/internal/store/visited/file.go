package visited

import (
	"encoding/binary"
	"errors"
	"io"
	"unsafe"
)

// shardHeader precedes a shard's bytes. The hash and the table's layout are part of the format.
type shardHeader struct{ Buckets, HighBytes, Count uint64 }

var errDamaged = errors.New("the set of states is damaged")

func (t *table) bytes() []byte { return unsafe.Slice((*byte)(t.base()), 8*len(t.block.Words)) }

// Save writes the set as it lies in memory. Nothing may be inserted meanwhile.
func (s *Set) Save(w io.Writer) error {
	if err := binary.Write(w, binary.LittleEndian, uint8(s.shardBits)); err != nil {
		return err
	}
	for i := range s.shards {
		shard := &s.shards[i]
		if shard.lost {
			return errLost
		}
		if err := binary.Write(w, binary.LittleEndian, shardHeader{shard.buckets, uint64(shard.highBytes), shard.count}); err != nil {
			return err
		}
		if _, err := w.Write(shard.bytes()); err != nil {
			return err
		}
	}
	return nil
}

// Load reads what Save wrote, for keys of at most keyBits bits.
func Load(r io.Reader, keyBits int, account Account) (*Set, error) {
	var shardBits uint8
	if err := binary.Read(r, binary.LittleEndian, &shardBits); err != nil {
		return nil, err
	}
	if shardBits < minShardBits || shardBits > maxShardBits {
		return nil, errDamaged
	}
	s := newSet(uint(shardBits), account)
	for i := range s.shards {
		if err := s.shards[i].load(r, keyBits, account); err != nil {
			s.Free()
			return nil, err
		}
		s.count.Add(s.shards[i].count)
	}
	return s, nil
}

func (s *shard) load(r io.Reader, keyBits int, account Account) error {
	var header shardHeader
	if err := binary.Read(r, binary.LittleEndian, &header); err != nil || header == (shardHeader{}) {
		return err
	}
	if header.Buckets == 0 || header.Buckets > maxBuckets || header.Count > capacity(header.Buckets) ||
		header.HighBytes > uint64(highBytes(keyBits)) {
		return errDamaged
	}
	s.table, s.count = shaped(s.placeBits, header.Buckets, int(header.HighBytes)), header.Count
	if err := s.allocate(account); err != nil {
		return err
	}
	_, err := io.ReadFull(r, s.bytes())
	return err
}
