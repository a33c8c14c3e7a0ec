package scaffold

import (
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhereRecountComesFrom(t *testing.T) {
	checkout, err := filepath.Abs("../../..")
	require.NoError(t, err)
	inside, elsewhere := filepath.Join(checkout, "cmd", "recount"), t.TempDir()
	built := func(version, sum string) *debug.BuildInfo {
		return &debug.BuildInfo{Main: debug.Module{Path: recount, Version: version, Sum: sum}}
	}
	for name, c := range map[string]struct {
		info *debug.BuildInfo
		near string
		want origin
	}{
		"installed":           {built("v1.2.0", "h1:x"), inside, origin{version: "v1.2.0"}},
		"tagged, in checkout": {built("v1.2.0", ""), inside, origin{checkout: checkout}},
		"tagged, elsewhere":   {built("v1.2.0", ""), elsewhere, origin{version: "v1.2.0"}},
		"edited":              {built("v1.2.0+dirty", ""), elsewhere, origin{}},
		"untagged":            {built("v0.0.0-20260101000000-0123456789ab", ""), elsewhere, origin{}},
		"a user's command": {
			&debug.BuildInfo{Deps: []*debug.Module{{Path: recount, Version: "v1.0.0", Sum: "h1:x"}}},
			elsewhere, origin{version: "v1.0.0"},
		},
	} {
		got, err := choose(c.info, "", c.near)
		assert.Equal(t, c.want, got, name)
		assert.Equal(t, c.want == origin{}, err != nil, name)
	}
	files, err := origin{version: "v1.2.0"}.moduleFiles("example.com/x")
	require.NoError(t, err)
	assert.Equal(t, "module example.com/x\n\nrequire "+recount+" v1.2.0\n", string(files["go.mod"]))
}
