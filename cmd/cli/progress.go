package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"github.com/recount-checker/recount/explorer"
)

// progress returns a callback that draws a bar on stderr, or nil if that is no terminal, and a way to clear the bar.
func (a *app) progress(algorithm string) (show func(explorer.Progress), stop func()) {
	if _, isTerminal := terminalWidth(a.stderr); !isTerminal {
		return nil, func() {}
	}
	const full = 1000
	bar := progressbar.NewOptions(full, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetWidth(12),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	began := time.Now()
	show = func(p explorer.Progress) {
		width, _ := terminalWidth(a.stderr)
		bar.Describe(progressLabel(algorithm, p, time.Since(began), width))
		_ = bar.Set(min(full-1, int(full*float64(p.Instances)/float64(max(p.Total, 1))))) // It is only a display.
	}
	return show, func() { _ = bar.Clear() }
}

// progressLabel is the text before the bar. It is cut to the terminal, as a line that wraps cannot be drawn over.
func progressLabel(algorithm string, p explorer.Progress, elapsed time.Duration, width int) string {
	done, unit := p.Instances, "instances"
	if p.States > 0 {
		done, unit = p.States, "states"
	}
	rate := strings.ReplaceAll(humanize.SIWithDigits(float64(done)/elapsed.Seconds(), 1, "/s"), " ", "")
	figures := fmt.Sprintf("n=%d: %s %s, %s, %s", p.Size, comma(done), unit, rate, humanize.IBytes(p.Memory))
	const narrowestBar = len(" 100% ||  ")
	room := max(0, width-narrowestBar)
	if whole := algorithm + " " + figures; width == 0 || len(whole) <= room {
		return whole
	}
	return figures[:min(room, len(figures))]
}
