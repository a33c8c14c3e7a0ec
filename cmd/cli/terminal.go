package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/recount-checker/recount/counterexamples/render"
	"github.com/recount-checker/recount/explorer"
)

// terminalWidth reports whether a stream is a terminal, and how wide.
func terminalWidth[Stream any](stream Stream) (width int, isTerminal bool) {
	file, isFile := any(stream).(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return 0, false
	}
	width, _, _ = term.GetSize(int(file.Fd())) // Zero stands for an unknown width.
	return width, true
}

func renderOptions(w io.Writer) render.Options {
	width, isTerminal := terminalWidth(w)
	return render.Options{Width: width, Colour: isTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// paint gives text the colour of a verdict, on a terminal.
func (a *app) paint(verdict explorer.Verdict, text string) string {
	if !renderOptions(a.stdout).Colour {
		return text
	}
	const red, green, yellow = 31, 32, 33
	colour := map[int]int{exitHolds: green, exitViolated: red, exitInconclusive: yellow}[exitCode(verdict)]
	return fmt.Sprintf("\x1b[1;%dm%s\x1b[0m", colour, text)
}

func comma(count uint64) string { return humanize.Comma(int64(count)) }

func plural(count uint64, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return comma(count) + " " + noun
}

// printTable aligns rows in columns.
func printTable(w io.Writer, indent string, rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, indent+strings.Join(row, "\t"))
	}
	_ = table.Flush() // Writing to a builder cannot fail.
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}
