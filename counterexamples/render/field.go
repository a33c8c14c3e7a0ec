package render

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/properties/spec"
)

// palette has light colours, on which black marks and labels can be read.
var palette = []string{
	"#77aadd", "#ee8866", "#44bb99", "#eedd88", "#cc99dd", "#99ddff", "#bbcc33", "#ffaabb",
	"#ddaa55", "#aaaaee", "#99ddaa", "#dd7799",
}

const ungrouped = "#eeeeee"

// Field draws the state of a field program as an SVG, from one mark for each position. Nodes are coloured by group,
// with neighbouring groups in different colours as far as twelve allow, and leaders carry a star. A grid is drawn as
// tiles with a line between groups, and any other network as nodes and links. Severed links are red.
func Field(w io.Writer, instance model.Instance, marks []spec.Mark, severed []int) error {
	if err := instance.Validate(); err != nil {
		return err
	}
	net := instance.Network
	if len(marks) != net.Size() {
		return fmt.Errorf("%s for %s", count(len(marks), "mark"), count(net.Size(), "node"))
	}
	f := &fieldPicture{placement: place(net), marks: marks, labels: labelsOf(instance), cut: map[[2]int]bool{}}
	for _, index := range severed {
		if index < 0 || index >= len(net.Links()) {
			return fmt.Errorf("severed link %d is not among the network's %s", index, count(len(net.Links()), "link"))
		}
		link := net.Link(index)
		f.cut[[2]int{min(link.From, link.To), max(link.From, link.To)}] = true
	}
	for a, others := range neighbours(net) {
		for _, b := range others {
			if a < b {
				f.edges = append(f.edges, [2]int{a, b})
			}
		}
	}
	f.chooseColours()
	f.draw()
	_, err := f.out.WriteTo(w)
	return err
}

type fieldPicture struct {
	placement
	out     bytes.Buffer
	marks   []spec.Mark
	labels  []string
	edges   [][2]int
	cut     map[[2]int]bool
	groups  []string
	colours map[string]string
	// unit is the number of pixels between neighbours.
	unit float64
}

// chooseColours gives each group the least used colour that no group beside it has.
func (f *fieldPicture) chooseColours() {
	beside := map[string][]string{}
	for _, mark := range f.marks {
		if _, known := beside[mark.Group]; !known && mark.Group != "" {
			f.groups, beside[mark.Group] = append(f.groups, mark.Group), nil
		}
	}
	for _, edge := range f.edges {
		if a, b := f.marks[edge[0]].Group, f.marks[edge[1]].Group; a != b {
			beside[a], beside[b] = append(beside[a], b), append(beside[b], a)
		}
	}
	f.colours = map[string]string{"": ungrouped}
	uses := map[string]int{}
	for _, group := range f.groups {
		cost := maps.Clone(uses)
		for _, other := range beside[group] {
			cost[f.colours[other]] += len(f.groups)
		}
		f.colours[group] = slices.MinFunc(palette, func(a, b string) int { return cost[a] - cost[b] })
		uses[f.colours[group]]++
	}
}

func (f *fieldPicture) printf(format string, args ...any) { fmt.Fprintf(&f.out, format+"\n", args...) }

func (f *fieldPicture) at(position int) (x, y float64) {
	p := f.points[position]
	return (p.x + 0.5) * f.unit, (p.y + 0.5) * f.unit
}

func (f *fieldPicture) draw() {
	const extent, padding, lineHeight = 900, 12, 20
	f.unit = max(min(math.Floor(extent/(max(f.size.x, f.size.y)+1)), 80), 4)
	leaders := len(slices.DeleteFunc(slices.Clone(f.marks), func(m spec.Mark) bool { return !m.Leader }))
	caption := fmt.Sprintf("%s, %s, %s", count(len(f.marks), "node"), count(len(f.groups), "group"), count(leaders, "leader"))
	var legend []string
	if len(f.groups) <= len(palette) {
		legend = f.groups
	}
	bottom := (f.size.y + 1) * f.unit
	width, height := max((f.size.x+1)*f.unit, 320)+2*padding, bottom+float64(2*padding+lineHeight*(len(legend)+1)+6)
	f.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`font-family="sans-serif" font-size="14" role="img">`, width, height)
	f.printf(`<title>%s</title><rect width="100%%" height="100%%" fill="#fff"/>`, caption)
	f.printf(`<g transform="translate(%d %[1]d)">`, padding)
	if f.columns > 0 {
		f.tiles()
	} else {
		f.discs()
	}
	f.annotate()
	f.printf(`<text y="%.0f">%s (★)</text>`, bottom+lineHeight, caption)
	for i, group := range legend {
		y := bottom + float64(lineHeight*(i+2))
		f.printf(`<rect y="%.0f" width="14" height="14" fill="%s" stroke="#222"/><text x="20" y="%.0f">%s</text>`,
			y-12, f.colours[group], y, html.EscapeString(printable(group)))
	}
	f.printf("</g></svg>")
}

func (f *fieldPicture) tooltip(position int) string {
	mark, text := f.marks[position], "node "+f.labels[position]
	if mark.Group != "" {
		text += ", group " + printable(mark.Group)
	}
	if mark.Leader {
		text += ", leader"
	}
	return "<title>" + html.EscapeString(text) + "</title>"
}

func (f *fieldPicture) tiles() {
	f.printf(`<g shape-rendering="crispEdges">`)
	for position, mark := range f.marks {
		x, y := f.at(position)
		f.printf(`<rect class="node" x="%.0f" y="%.0f" width="%.0f" height="%.0[3]f" fill="%s">%s</rect>`,
			x-f.unit/2, y-f.unit/2, f.unit, f.colours[mark.Group], f.tooltip(position))
	}
	f.printf("</g>")
	var borders, walls bytes.Buffer
	for _, edge := range f.edges {
		x, y := f.at(edge[1])
		side := "h"
		if f.points[edge[0]].y == f.points[edge[1]].y {
			side = "v"
		}
		if f.cut[edge] {
			fmt.Fprintf(&walls, "M%.0f %.0f%s%.0f", x-f.unit/2, y-f.unit/2, side, f.unit)
		} else if f.marks[edge[0]].Group != f.marks[edge[1]].Group {
			fmt.Fprintf(&borders, "M%.0f %.0f%s%.0f", x-f.unit/2, y-f.unit/2, side, f.unit)
		}
	}
	f.path("border", `stroke="#222" stroke-linecap="square"`, max(f.unit/24, 1), &borders)
	f.path("severed", `stroke="#c00"`, max(f.unit/8, 2), &walls)
}

func (f *fieldPicture) path(class, stroke string, width float64, data *bytes.Buffer) {
	if data.Len() > 0 {
		f.printf(`<path class="%s" fill="none" %s stroke-width="%.1f" d="%s"/>`, class, stroke, width, data)
	}
}

func (f *fieldPicture) discs() {
	var within, between, cut bytes.Buffer
	for _, edge := range f.edges {
		data := &within
		if f.cut[edge] {
			data = &cut
		} else if f.marks[edge[0]].Group != f.marks[edge[1]].Group {
			data = &between
		}
		x1, y1 := f.at(edge[0])
		x2, y2 := f.at(edge[1])
		fmt.Fprintf(data, "M%.1f %.1fL%.1f %.1f", x1, y1, x2, y2)
	}
	f.path("border", `stroke="#999" stroke-dasharray="1 3"`, 1, &between)
	f.path("link", `stroke="#444"`, max(f.unit/40, 0.7), &within)
	f.path("severed", `stroke="#c00" stroke-dasharray="7 4"`, 2, &cut)
	for position, mark := range f.marks {
		x, y := f.at(position)
		f.printf(`<circle class="node" cx="%.1f" cy="%.1f" r="%.1f" fill="%s" stroke="#222" stroke-width="%.1f">%s</circle>`,
			x, y, max(f.unit/5, 2), f.colours[mark.Group], min(f.unit/30, 1), f.tooltip(position))
	}
}

// annotate adds the leaders' stars, and the nodes' names where they have room.
func (f *fieldPicture) annotate() {
	const roomForNames, pixelsPerLetter = 40, 5
	f.printf(`<g pointer-events="none" text-anchor="middle" font-size="11">`)
	for position, mark := range f.marks {
		x, y := f.at(position)
		if mark.Leader {
			f.printf(`<path class="leader" transform="translate(%.1f %.1f) scale(%.2f)" stroke="#fff" stroke-width="1" `+
				`d="M0-10L2.4-3.2 9.5-3.1 3.8 1.2 5.9 8.1 0 4-5.9 8.1-3.8 1.2-9.5-3.1-2.4-3.2Z"/>`, x, y, max(f.unit/52, 0.6))
		}
		if f.unit >= roomForNames {
			f.printf(`<text x="%.1f" y="%.1f">%s</text>`, x, y+f.unit/5+11,
				html.EscapeString(clip(f.labels[position], int(f.unit/pixelsPerLetter))))
		}
	}
	f.printf("</g>")
}

// clip shortens text to a number of characters.
func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
