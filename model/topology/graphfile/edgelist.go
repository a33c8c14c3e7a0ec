package graphfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// columns says where a row has each part of an edge. Weight is -1 if there is none.
type columns struct {
	source, target, weight int
	width                  int
}

var (
	sourceColumn = regexp.MustCompile(`^((source|src|from|origin|start|tail)(node)?(id|name)?|` +
		`(node|vertex|id|end|endpoint)(1|a|from)|u)$`)
	targetColumn = regexp.MustCompile(`^((target|tgt|dst|dest|destination|to|end|head)(node)?(id|name)?|` +
		`(node|vertex|id|end|endpoint)(2|b|to)|v)$`)
	// In 1,5 the comma can only be a decimal point. In 1,500 it may as well mark thousands.
	decimalComma = regexp.MustCompile(`^(\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d+)$`)
)

func readEdgeList(text string, into *collector) error {
	rows, err := splitRows(text)
	if err != nil || len(rows) == 0 {
		return err
	}
	layout, rows := findColumns(rows, into)
	if len(rows) == 0 {
		return errors.New("the edge list has a header and no edges")
	}
	commas := slices.ContainsFunc(rows, func(r row) bool { return strings.Contains(r.cell(layout.weight), ",") })
	d := &draft{directed: into.options.Directed}
	for _, r := range rows {
		source, target := plainName(r.cell(layout.source)), plainName(r.cell(layout.target))
		weight := r.cell(layout.weight)
		switch {
		case source == "" || target == "":
			err = fmt.Errorf("an edge needs two nodes, but the line reads %.60q", r.cells)
		case len(r.cells) > layout.width:
			err = fmt.Errorf("%d columns where at most %d are expected: quote a name or number that holds the "+
				"separator, or name every column in a header such as source,target,weight",
				len(r.cells), layout.width)
		case commas && strings.Contains(weight, ".") || strings.Contains(withPoint(weight), ","):
			err = fmt.Errorf("the weight %q is ambiguous: write weights with a decimal point and no other mark", weight)
		}
		if err != nil {
			return atLine(r.line, err)
		}
		edge := draftEdge{from: d.node(source), to: d.node(target), weight: withPoint(weight), line: r.line}
		d.edges = append(d.edges, edge)
	}
	noteLookalikes(d.ids, into)
	return into.add(d)
}

// plainName makes names equal that read the same, whatever spaces and accent marks they were typed with.
func plainName(cell string) string { return norm.NFC.String(oneLine(cell)) }

// noteLookalikes warns of a likely slip. An edge list declares no nodes, so a misspelt name is silently a new one.
func noteLookalikes(ids []string, into *collector) {
	seen := map[string]string{}
	for _, id := range ids {
		key := strings.ToLower(strings.TrimRight(norm.NFKC.String(id), "."))
		if other, found := seen[key]; found {
			into.note("%q and %q are spelt alike, but are two nodes", other, id)
			return
		}
		seen[key] = id
	}
}

func withPoint(weight string) string {
	if strings.Contains(weight, ",") && decimalComma.MatchString(weight) {
		return strings.Replace(weight, ",", ".", 1)
	}
	return weight
}

// findColumns reads the header, if there is one, and returns the rows that follow it.
func findColumns(rows []row, into *collector) (columns, []row) {
	// A title, in a single cell, may stand above a header.
	first := max(0, slices.IndexFunc(rows, func(r row) bool { return len(r.cells) > 1 }))
	header, body := rows[first], rows[first+1:]
	layout, named := namedColumns(header.cells)
	if !named {
		layout = columns{source: 0, target: 1, weight: weightColumn(header.cells), width: len(header.cells)}
	}
	if !isHeader(header, body, layout, named) {
		return columns{source: 0, target: 1, weight: 2, width: 3}, rows
	}
	if first > 0 {
		into.note("skipped %s above the header", count(first, "line"))
	}
	if !named {
		into.note("took line %d for a header, and its first two columns for the ends of each edge", header.line)
	}
	if layout.weight < 0 && layout.width == 3 && layout.source+layout.target == 1 && allNumbers(body, 2) {
		layout.weight = 2
	}
	if into.noteWeights(header.cell(layout.weight)); layout.weight < 0 && layout.width > 2 {
		into.note("no column is named weight, cost or distance: every weight is 1")
	}
	// Files that were joined end to end repeat their header.
	return layout, slices.DeleteFunc(body, func(r row) bool { return slices.Equal(r.cells, header.cells) })
}

// isHeader tells a header from an edge. A header's words are never nodes of other rows. They are the usual names of
// columns, or else stand above numbers.
func isHeader(header row, body []row, layout columns, named bool) bool {
	source, target := header.cell(layout.source), header.cell(layout.target)
	isUsed := slices.ContainsFunc(body, func(r row) bool {
		ends := []string{r.cell(layout.source), r.cell(layout.target)}
		return (slices.Contains(ends, source) || slices.Contains(ends, target)) && !slices.Equal(r.cells, header.cells)
	})
	switch {
	case isUsed || target == "" || slices.ContainsFunc(header.cells, isWeight):
		return false
	case named:
		return len(body) > 0 || len(source) > 1
	}
	return allNumbers(body, 0) && allNumbers(body, 1) || allNumbers(body, layout.weight) ||
		layout.width == 3 && allNumbers(body, 2)
}

func isWeight(cell string) bool { return isNumber(withPoint(cell)) }

// allNumbers reports whether a column holds numbers, and nothing else but gaps.
func allNumbers(rows []row, column int) bool {
	return slices.ContainsFunc(rows, func(r row) bool { return r.cell(column) != "" }) &&
		!slices.ContainsFunc(rows, func(r row) bool { return r.cell(column) != "" && !isWeight(r.cell(column)) })
}

func namedColumns(cells []string) (columns, bool) {
	find := func(name *regexp.Regexp) int {
		return slices.IndexFunc(cells, func(cell string) bool { return name.MatchString(strings.Join(words(cell), "")) })
	}
	layout := columns{
		source: find(sourceColumn), target: find(targetColumn), weight: weightColumn(cells), width: len(cells),
	}
	return layout, layout.source >= 0 && layout.target >= 0
}

// weightColumn finds a heading such as "Cost" or "distance (km)".
func weightColumn(cells []string) int {
	for _, name := range weightNames {
		column := slices.IndexFunc(cells, func(cell string) bool { return slices.Contains(words(cell), name) })
		if column >= 0 {
			return column
		}
	}
	return -1
}

func words(cell string) []string {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(cell), isGap)
}
