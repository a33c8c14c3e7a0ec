package bfs_test

import (
	"bytes"
	"context"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/explorer/internal/engine/bfs"
	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/store/tables"
	"github.com/recount-checker/recount/properties"
)

// shelf keeps every snapshot in memory.
type shelf struct {
	resume []byte
	due    bool
	saved  [][]byte
}

func (s *shelf) Resume() io.Reader {
	if s.resume == nil {
		return nil
	}
	return bytes.NewReader(s.resume)
}

func (s *shelf) Due() bool { return s.due }

func (s *shelf) Save(_ uint64, write func(io.Writer) error) error {
	var buffer bytes.Buffer
	err := write(&buffer)
	s.saved = append(s.saved, buffer.Bytes())
	return err
}

// saveAtLimit returns the snapshot of a search that is stopped in mid-level.
func saveAtLimit(
	t *testing.T, request job.Search, states uint64, resume []byte, reduce func(*tables.Evaluator) bfs.Reducer,
) []byte {
	t.Helper()
	kept := &shelf{resume: resume}
	request.Snapshots, request.MaxStates = kept, states
	require.NotEmpty(t, runReduced(t, request, reduce).Stopped)
	require.Len(t, kept.saved, 1)
	return kept.saved[0]
}

func TestRandomCasesResumeFromAnyLevel(t *testing.T) {
	bfs.TreatLevelsAsLarge(t)
	smallCases(t, 5, func(t *testing.T, request job.Search, want job.Outcome) {
		kept := &shelf{due: true}
		request.Snapshots = kept
		whole := run(t, request)
		requireAgrees(t, request, want, whole)
		for i := len(kept.saved) - 1; i >= 0; i -= 3 {
			request.Snapshots = &shelf{resume: kept.saved[i]}
			require.Equal(t, whole, run(t, request))
		}
	})
}

func TestResumingTwiceInMidLevelGivesTheSameOutcome(t *testing.T) {
	for name, c := range map[string]struct {
		request job.Search
		reduce  func(*tables.Evaluator) bfs.Reducer
	}{
		"LCR":           {lcr(t, 10), nil},
		"a violation":   {machine(t, upTo(6), 6, sumBelow(13)), nil},
		"wide states":   {machine(t, upTo(2), 40, sumBelow(3)), nil},
		"symmetry":      {machine(t, upTo(5), 5), sorting},
		"partial order": {machine(t, dials{func(s dial) (dial, bool) { return dial{true, (s.Clock + 1) % 4}, true }}, 4), firstUnseen},
	} {
		t.Run(name, func(t *testing.T) {
			want := runReduced(t, c.request, c.reduce)
			c.request.Workers = 4
			saved := saveAtLimit(t, c.request, want.States/20, nil, c.reduce)
			saved = saveAtLimit(t, c.request, want.States/2, saved, c.reduce)
			c.request.Workers, c.request.Snapshots = 2, &shelf{resume: saved}
			assert.Equal(t, want, runReduced(t, c.request, c.reduce))
		})
	}
}

func TestResumingWithMoreMemory(t *testing.T) {
	request, kept := lcr(t, 11), &shelf{}
	request.Snapshots, request.Memory, request.Workers = kept, 2<<20, 2
	require.True(t, run(t, request).OutOfMemory)

	tooSmall := &shelf{resume: kept.saved[0]}
	request.Snapshots, request.Memory = tooSmall, 1<<18
	assert.True(t, run(t, request).OutOfMemory)
	assert.Empty(t, tooSmall.saved, "the snapshot stands")

	request.Snapshots, request.Memory = &shelf{resume: kept.saved[0]}, 0
	got := run(t, request)
	assert.Equal(t, []uint64{208_012, 1_144_066}, []uint64{got.States, got.Transitions})
}

func TestResumingAfterCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	request, kept := machine(t, dials{func(s dial) (dial, bool) {
		if s.Clock == 7 {
			cancel()
		}
		return upTo(9).turn(s)
	}}, 4), &shelf{}
	request.Snapshots = kept
	_, err := bfs.Run(ctx, request)
	require.NoError(t, err)
	request.Snapshots = &shelf{resume: kept.saved[0]}
	got := run(t, request)
	assert.Equal(t, []uint64{10_000, 36_000}, []uint64{got.States, got.Transitions})
}

func TestAChangedAlgorithmOrPropertyIsRefused(t *testing.T) {
	reaches := func(value int) properties.Property {
		return properties.Sometimes("reaches", properties.Some(func(s dial) bool { return s.Clock == value }))
	}
	editedAt := func(clock int, next dial, turns bool) job.Search {
		return machine(t, dials{func(s dial) (dial, bool) {
			if s.Clock == clock {
				return next, turns
			}
			return upTo(4).turn(s)
		}}, 3, sumBelow(99), reaches(2))
	}
	saved := saveAtLimit(t, machine(t, upTo(4), 3, sumBelow(99), reaches(2)), 100, nil, nil)
	for name, request := range map[string]job.Search{
		"another value":           editedAt(3, dial{Clock: 40}, true),
		"a move that is gone":     editedAt(2, dial{}, false),
		"a move to a known state": editedAt(4, dial{Even: true}, true),
		"a stricter check":        machine(t, upTo(4), 3, sumBelow(2), reaches(2)),
		"another view":            machine(t, upTo(4), 3, sumBelow(99), reaches(50)),
		"another size":            machine(t, upTo(4), 4, sumBelow(99), reaches(2)),
	} {
		request.Snapshots = &shelf{resume: saved}
		_, err := bfs.Run(t.Context(), request)
		assert.ErrorIs(t, err, job.ErrChanged, name)
	}
}

func TestADamagedSnapshotIsRefused(t *testing.T) {
	request := machine(t, upTo(4), 3)
	saved := saveAtLimit(t, request, 100, nil, nil)
	for message, damaged := range map[string][]byte{
		"damaged":     saved[:len(saved)-9],
		"version 200": slices.Concat([]byte{200}, saved[1:]),
	} {
		request.Snapshots = &shelf{resume: damaged}
		_, err := bfs.Run(t.Context(), request)
		assert.ErrorContains(t, err, message)
	}
}
