package render

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/rivo/uniseg"
)

// style is the parameter of a terminal's Select Graphic Rendition.
type style string

const (
	bold    style = "1"
	faint   style = "2"
	alarm   style = "1;31"
	changed style = "1;33"
	message style = "36"
	// inlineMessage looks the same, but shares its line.
	inlineMessage style = "0;36"
)

type span struct {
	text  string
	style style
}

func widthOf(spans ...span) int {
	width := 0
	for _, s := range spans {
		width += uniseg.StringWidth(s.text)
	}
	return width
}

// sheet lays out text for a terminal of a given width.
type sheet struct {
	out    bytes.Buffer
	width  int
	colour bool
}

func blank(width int) span { return span{text: strings.Repeat(" ", max(width, 0))} }

func (s *sheet) line(spans ...span) {
	var line strings.Builder
	for _, part := range spans {
		if s.colour && part.style != "" && part.text != "" {
			line.WriteString("\x1b[" + string(part.style) + "m" + part.text + "\x1b[0m")
		} else {
			line.WriteString(part.text)
		}
	}
	s.out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
}

// flow fills lines with spans, a space apart, and breaks a span only if it is longer than a line. A message gets a line
// to itself.
func flow(spans []span, width int) [][]span {
	var lines [][]span
	used := width
	for _, whole := range spans {
		pieces := wrap(whole.text, width)
		alone := len(pieces) > 1 || whole.style == message
		for _, text := range pieces {
			piece := span{text, whole.style}
			if size := widthOf(piece); !alone && used+1+size <= width {
				lines[len(lines)-1], used = append(lines[len(lines)-1], blank(1), piece), used+1+size
			} else {
				lines, used = append(lines, []span{piece}), size
			}
		}
		if alone {
			used = width
		}
	}
	return lines
}

// wrap breaks text into lines, and indents all but the first.
func wrap(text string, width int) []string {
	var lines []string
	for indent := ""; ; indent = " " {
		end := lineEnd(text, width-len(indent))
		if lines, text = append(lines, indent+text[:end]), strings.TrimLeft(text[end:], " "); text == "" {
			return lines
		}
	}
}

// lineEnd returns where to break: at the last space that fits outside round brackets, or else inside them, or else
// in mid-word.
func lineEnd(text string, width int) int {
	var fits, outside, inside, used int
	bracketed := false
	for rest, state := text, -1; rest != ""; {
		cluster, after, size, next := uniseg.FirstGraphemeClusterInString(rest, state)
		switch {
		case cluster == "(" || cluster == ")":
			bracketed = cluster == "("
		case cluster == " " && bracketed:
			inside = fits
		case cluster == " ":
			outside = fits
		}
		if used += size; used > width && fits > 0 {
			return cmp.Or(outside, inside, fits)
		}
		fits, rest, state = fits+len(cluster), after, next
	}
	return fits
}
