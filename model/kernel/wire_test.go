package kernel_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
)

type wired struct {
	small int8
	large [2]int64
	size  uint16
	text  string
	_     int
	tags  model.Set[uint8]
	kids  model.Map[int, model.Seq[wired]]
}

func TestUnpackUndoesPack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := wired{
			small: rapid.Int8().Draw(t, "small"), large: rapid.Make[[2]int64]().Draw(t, "large"),
			size: rapid.Uint16().Draw(t, "size"), text: string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")),
			tags: model.SetOf(rapid.SliceOf(rapid.Uint8()).Draw(t, "tags")...),
		}
		v.kids = v.kids.With(2, model.SeqOf(v, wired{})).With(-1, model.Seq[wired]{})
		data := kernel.Pack(v)
		back, err := kernel.Unpack[wired](data)
		require.NoError(t, err)
		require.Equal(t, v, back)
		_, err = kernel.Unpack[wired](data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")])
		require.Error(t, err)
	})
}

func TestUnpackRefusesWhatIsNoValue(t *testing.T) {
	_, err := kernel.Unpack[model.Set[int]](kernel.Pack(model.SeqOf(2, 1)))
	require.Error(t, err, "a set out of order")
	_, err = kernel.Unpack[int8](kernel.Pack(128))
	require.Error(t, err, "a number too large")
	_, err = kernel.Unpack[bool]([]byte{1, 1})
	require.Error(t, err, "bytes left over")
}

func FuzzUnpack(f *testing.F) {
	f.Add(kernel.Pack(wired{}))
	f.Add([]byte{1, 1, 1, 1, 0xff, 0x80})
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := kernel.Unpack[wired](data)
		if err != nil {
			return
		}
		again, err := kernel.Unpack[wired](kernel.Pack(value))
		require.NoError(t, err)
		require.Equal(t, value, again)
	})
}
