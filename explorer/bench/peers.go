//go:build linux

package main

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"math/bits"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

//go:embed twins
var twins embed.FS

// peerJob is one search by a peer.
type peerJob struct {
	// model is a file's name without its ending.
	model string
	n     int
	// constants are the model's other sizes, by name.
	constants map[string]int
	// wide says that the model's numbers need 64 bits.
	wide bool
	// states sizes the peer's table, so that it ends at most half full and never grows.
	states  uint64
	threads int
	reduce  bool
	// ltl is a formula for Spin to check as well, or "".
	ltl string
}

func (j peerJob) tableBits() int { return max(16, bits.Len64(2*j.states)) }

func (j peerJob) sizes() map[string]int {
	sizes := map[string]int{"N": j.n}
	maps.Copy(sizes, j.constants)
	return sizes
}

// stage copies a language's models into a new folder.
func (b *bench) stage(language string) (string, error) {
	dir, err := os.MkdirTemp(b.work, language)
	if err != nil {
		return "", err
	}
	own, err := fs.Sub(twins, "twins/"+language)
	if err == nil {
		err = os.CopyFS(dir, own)
	}
	return dir, err
}

func compile(dir, flags string) error {
	_, err := tool(dir, strings.Fields("gcc -w -O3 -march=native -o verifier "+flags)...)
	return err
}

func numberIn(text []byte, pattern string) uint64 {
	matches := regexp.MustCompile(pattern).FindAllSubmatch(text, -1)
	if matches == nil {
		return 0
	}
	number, _ := strconv.ParseFloat(string(matches[len(matches)-1][1]), 64) // Zero fails the comparison of counts.
	return uint64(number)
}

func (b *bench) spin(j peerJob) (m measurement, err error) {
	dir, err := b.stage("promela")
	if err != nil {
		return m, err
	}
	// The models are packed by hand already, so Spin need not compress them.
	source, flags, search := fmt.Sprintf("#include %q\n", j.model+".pml"), "-DSAFETY -DNOREDUCE -DNOCOMP", "-q"
	if j.reduce {
		flags = "-DSAFETY"
	} else if j.ltl != "" { // The search for cycles refuses -DNOCOMP.
		source, flags, search = source+"ltl claim { "+j.ltl+" }\n", "-DNOREDUCE", "-a"
	}
	for name, size := range j.sizes() {
		source = fmt.Sprintf("#define %s %d\n%s", name, size, source)
	}
	if err = os.WriteFile(filepath.Join(dir, "job.pml"), []byte(source), 0o666); err != nil {
		return m, err
	}
	if _, err = tool(dir, "spin", "-a", "job.pml"); err != nil {
		return m, err
	}
	if err = compile(dir, flags+" -DNOBOUNDCHECK -DNOFAIR pan.c"); err != nil {
		return m, err
	}
	if m, err = b.measure(b.repeat, filepath.Join(dir, "verifier"), "-n", "-b", search, fmt.Sprint("-w", j.tableBits())); err != nil {
		return m, err
	}
	// Spin exits 0 whatever happens, and can print "errors: 0" after a search that it cut short.
	text := string(m.output)
	if !strings.Contains(text, "errors: 0\n") || regexp.MustCompile(`(?i)not completed|too small|out of memory|error:`).MatchString(text) {
		return m, fmt.Errorf("spin did not prove %s:\n%s", j.model, text)
	}
	m.states = numberIn(m.output, `([\d.e+]+) states, stored`)
	return m, nil
}

func (b *bench) rumur(j peerJob) (m measurement, err error) {
	dir, err := b.stage("murphi")
	if err == nil {
		err = generateRumur(dir, j)
	}
	if err != nil {
		return m, err
	}
	flags := "-std=c11 -fwhole-program -finline-limit=100000 --param large-function-growth=100000 " +
		"--param inline-unit-growth=100000 model.c -lpthread -latomic"
	if runtime.GOARCH == "amd64" {
		flags += " -mcx16"
	}
	if err = compile(dir, flags); err != nil {
		return m, err
	}
	if m, err = b.measure(b.repeat, filepath.Join(dir, "verifier")); err != nil {
		return m, err
	}
	if !strings.Contains(string(m.output), "No error found.") {
		return m, fmt.Errorf("rumur did not prove %s:\n%s", j.model, m.output)
	}
	m.states = numberIn(m.output, `(\d+) states, \d+ rules fired in`)
	return m, nil
}

func generateRumur(dir string, j peerJob) error {
	source, err := os.ReadFile(filepath.Join(dir, j.model+".m"))
	if err != nil {
		return err
	}
	for name, size := range j.sizes() {
		source = regexp.MustCompile(`(?m)^const `+name+`: \d+;`).ReplaceAll(source, fmt.Appendf(nil, "const %s: %d;", name, size))
	}
	if err = os.WriteFile(filepath.Join(dir, "model.m"), source, 0o666); err != nil {
		return err
	}
	command := strings.Fields(fmt.Sprintf("rumur --quiet --colour off --threads %d --value-type %s "+
		"--deadlock-detection off --counterexample-trace off --scalarset-schedules off --symmetry-reduction %s "+
		"--output model.c model.m", j.threads, map[bool]string{false: "int32_t", true: "auto"}[j.wide],
		map[bool]string{false: "off", true: "heuristic"}[j.reduce]))
	if _, err = tool(dir, command...); err != nil {
		return err
	}
	// Rumur's capacity is in bytes, so it takes the size of a state, which the first pass gave.
	generated, err := os.ReadFile(filepath.Join(dir, "model.c"))
	if err != nil {
		return err
	}
	stateBytes := (numberIn(generated, `STATE_SIZE_BITS = (\d+)`) + 7) / 8
	_, err = tool(dir, slices.Concat(command, []string{"--set-capacity", fmt.Sprint(8 * stateBytes << j.tableBits())})...)
	return err
}
