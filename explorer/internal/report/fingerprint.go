package report

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"math/big"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/recount-checker/recount/explorer/internal/job"
	"github.com/recount-checker/recount/explorer/internal/walk"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/properties/judge"
	"github.com/recount-checker/recount/properties/spec"
)

const module = "github.com/recount-checker/recount"

// Build identifies the program that did some work.
type Build struct {
	// Executable is the size and checksum of its file.
	Executable string `json:"executable"`
	// Base is all that went into it besides the user's own code. It is empty if recount's version is unknown, or if
	// the algorithm is one of recount's.
	Base string `json:"base,omitempty"`
}

// editedSince reports whether the user's code must be what differs. Otherwise a new executable may be a mere upgrade,
// and only its behaviour can tell.
func (b Build) editedSince(stored Build) bool {
	return b.Base != "" && b.Base == stored.Base && b.Executable != stored.Executable
}

func thisBuild(plan *spec.Plan) Build {
	var build Build
	if path, err := os.Executable(); err == nil {
		if file, err := os.Open(path); err == nil {
			defer file.Close()
			sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
			if size, err := io.Copy(sum, file); err == nil {
				build.Executable = fmt.Sprintf("%d-%08x", size, sum.Sum32())
			}
		}
	}
	info, known := debug.ReadBuildInfo()
	if !known || strings.HasPrefix(plan.Program.Signature().State.PkgPath(), module+"/") {
		return build
	}
	for _, dependency := range info.Deps {
		if dependency.Path == module && dependency.Replace == nil {
			build.Base = strings.Join([]string{dependency.Version, info.GoVersion, runtime.GOOS, runtime.GOARCH}, " ")
		}
	}
	return build
}

// The extent of the probe. Stored work depends on these, as on the order of instances and of actions.
const (
	probedSizes     = 12
	probedInstances = 128
	probedSteps     = 200
	// probedCells ends the probe of one size once it has seen so many node states.
	probedCells = 20_000
)

// Fingerprint sets what tells a changed algorithm from the same one: the build, and a digest of the states and the
// properties' values along fixed pseudo-random runs of instances spread over each size.
func (id *Identity) Fingerprint(plan *spec.Plan) error {
	hash := sha256.New()
	stride := (len(plan.Sizes) + probedSizes - 1) / probedSizes
	for i := len(plan.Sizes) - 1; i >= 0; i -= stride {
		if err := probeSize(hash, plan, plan.Sizes[i], id.Sampled); err != nil {
			return err
		}
	}
	id.Behaviour, id.Build = hex.EncodeToString(hash.Sum(nil)), thisBuild(plan)
	return nil
}

func probeSize(out io.Writer, plan *spec.Plan, n int, sampled bool) error {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	pick := func() (*kernel.System, error) {
		instance, err := plan.Instances.One(plan.Class, plan.Program.Signature().Knows, n)
		if err != nil {
			return nil, err
		}
		return plan.System(instance)
	}
	if !sampled { // A sampled size may be far too large to list.
		space, err := plan.Space(n)
		if err != nil || space.Count().Sign() == 0 {
			return err
		}
		count := Capped(space.Count())
		pick = func() (*kernel.System, error) { return plan.System(space.At(random.Uint64() % count)) }
	}
	for probed, cells := 0, 0; probed < probedInstances && cells < probedCells; probed++ {
		sys, err := pick()
		if err != nil {
			return err
		}
		run, _, err := walk.Random(context.Background(), sys, random, min(probedSteps, 1+probedCells/n))
		if err == nil {
			err = encodings{}.describeRun(out, plan, sys, run)
		}
		if err != nil {
			return &job.Fault{Err: err, System: sys, Run: run}
		}
		cells += n * len(run.Steps)
	}
	return nil
}

// encodings remembers what values encode to, since they recur from step to step.
type encodings map[kernel.Value][]byte

func (known encodings) encode(v kernel.Value) []byte {
	if known[v] == nil {
		known[v] = kernel.Encode(v)
	}
	return known[v]
}

func (known encodings) describeRun(out io.Writer, plan *spec.Plan, sys *kernel.System, run kernel.Run) error {
	for _, step := range run.Steps {
		for _, local := range step.State.Nodes {
			fmt.Fprintf(out, "%s,", known.encode(local))
		}
		fmt.Fprintf(out, "%s;", known.encode(step.State.Shared))
		for _, sent := range step.Sent {
			fmt.Fprintf(out, "%d:%s,", sent.Link, known.encode(sent.Message))
		}
		for _, claim := range plan.Claims {
			for _, c := range []*judge.Condition{claim.Condition, claim.Premise} {
				if c == nil {
					continue
				}
				holds, err := c.Holds(sys, step.State)
				if err != nil {
					return err
				}
				fmt.Fprint(out, holds)
			}
		}
	}
	return kernel.Guard(func() {
		for _, claim := range plan.Claims {
			if claim.Cost != nil {
				least, most := claim.Cost.Limits(sys.Instance())
				fmt.Fprint(out, least, most)
			}
		}
	})
}

// Capped returns a count of instances, or the number of those that have an index if that is fewer.
func Capped(count *big.Int) uint64 {
	if count.IsUint64() {
		return count.Uint64()
	}
	return ^uint64(0)
}
