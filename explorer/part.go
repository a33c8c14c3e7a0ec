package explorer

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/explorer/internal/drive/records"
)

const (
	partFormat  = "recount-shard"
	partVersion = 2
)

// Part is what one shard of a check or a sampling run contributes to a [Merge]. Store it as JSON.
type Part records.Sealed

// storedPart is the JSON of a Part. The checksum is of the record in canonical form, so it survives reformatting.
type storedPart struct {
	Format   string          `json:"format"`
	Version  int             `json:"version"`
	Checksum string          `json:"checksum"`
	Record   json.RawMessage `json:"record"`
}

var errEmptyPart = errors.New("the shard result is empty")

func (p *Part) record() *records.Record {
	if p == nil {
		return nil
	}
	return records.Unseal(records.Sealed(*p))
}

// Result returns the verdict on this part alone, which is Holds only if the part is the whole.
func (p *Part) Result() *Result {
	if p.record() == nil {
		return conclude(new(records.Record))
	}
	return conclude(p.record())
}

// Finished reports whether the shard did all its work.
func (p *Part) Finished() bool { return p.record() != nil && p.record().Finished }

// Supersedes reports whether nothing is lost if p takes the place of an earlier part: both are the same shard of the
// same job and build, and p got at least as far.
func (p *Part) Supersedes(earlier *Part) bool {
	now, was := p.record(), earlier.record()
	return now != nil && was != nil && now.Job.Match(&was.Job) == nil && now.Shard == was.Shard && now.Shards == was.Shards &&
		(now.Finished || !was.Finished && (now.Least != nil || was.Least == nil))
}

func checksum(record []byte) (string, error) {
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(record))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return "", err
	}
	canonical, err := json.Marshal(tree)
	return fmt.Sprintf("%x", sha256.Sum256(canonical)), err
}

// MarshalJSON writes the part with its format version and a checksum.
func (p *Part) MarshalJSON() ([]byte, error) {
	if p.record() == nil {
		return nil, errEmptyPart
	}
	record, err := json.Marshal(p.record())
	if err != nil {
		return nil, err
	}
	sum, err := checksum(record)
	if err != nil {
		return nil, err
	}
	return json.Marshal(storedPart{Format: partFormat, Version: partVersion, Checksum: sum, Record: record})
}

// UnmarshalJSON refuses a part that was edited or damaged, or that has a newer format version.
func (p *Part) UnmarshalJSON(text []byte) error {
	var stored storedPart
	if err := json.Unmarshal(text, &stored); err != nil || stored.Format != partFormat {
		return errors.New("not a recount shard result")
	}
	if stored.Version > partVersion {
		return fmt.Errorf("the shard result has format version %d, and this recount reads up to version %d",
			stored.Version, partVersion)
	}
	if sum, err := checksum(stored.Record); err != nil || sum != stored.Checksum {
		return errors.New("the shard result was edited or damaged: its checksum does not match")
	}
	record := new(records.Record)
	err := json.Unmarshal(stored.Record, record)
	if err == nil {
		err = checkRecord(record)
	}
	if err != nil {
		return fmt.Errorf("the shard result is damaged: %w", err)
	}
	record.Migrate()
	*p = Part(records.Seal(record))
	return nil
}

func checkRecord(record *records.Record) error {
	if record.Shard < 0 || record.Shard >= record.Shards {
		return fmt.Errorf("there is no shard %d/%d", record.Shard, record.Shards)
	}
	if record.Least == nil {
		return nil
	}
	if record.Least.Trace == nil || record.Least.Trace.Violation == nil {
		return errors.New("its counterexample shows no violation")
	}
	if record.Least.Trace.Omitted > 0 {
		return nil
	}
	var text bytes.Buffer
	if err := record.Least.Trace.Write(&text); err != nil {
		return err
	}
	var err error
	record.Least.Trace, err = counterexamples.Read(&text)
	return err
}

// Merge gives the result that the job would have had unsplit. It is inconclusive if a shard is missing or unfinished
// and none has a counterexample, and an error if one is given twice or belongs to another job or build.
func Merge(parts ...*Part) (*Result, error) {
	shards := make([]*records.Record, len(parts))
	for i, part := range parts {
		if shards[i] = part.record(); shards[i] == nil {
			return nil, errEmptyPart
		}
	}
	whole, err := records.Merge(shards)
	if err != nil {
		return nil, err
	}
	return conclude(whole), nil
}
