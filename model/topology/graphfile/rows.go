package graphfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// row is one record of an edge list, without its trailing empty cells.
type row struct {
	cells []string
	line  int
}

func (r row) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

var (
	quotedText = regexp.MustCompile(`"[^"]*"`)
	// NetworkX ends each line with the edge's attributes, as in: 0 1 {'weight': 4}
	networkXData   = regexp.MustCompile(`([\s,;])\{(['"].*)?\}$`)
	networkXWeight = regexp.MustCompile(`['"]weight['"]:\s*([^,}]*)`)
)

// splitRows cuts an edge list into cells, and leaves out comments and empty rows.
func splitRows(text string) ([]row, error) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = plainLine(line)
	}
	separator := separatorOf(lines)
	if separator == ' ' {
		for i, line := range lines {
			lines[i] = strings.ReplaceAll(line, "\t", " ")
		}
	}
	reader := csv.NewReader(strings.NewReader(strings.Join(lines, "\n")))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	var rows []row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, fmt.Errorf("not a valid edge list: %w", err)
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if line, _ := reader.FieldPos(0); len(cells) > 0 {
			rows = append(rows, row{cells: cells, line: line})
		}
	}
}

// plainLine removes a line's comment, and reduces NetworkX's attributes to the weight.
func plainLine(line string) string {
	start := strings.TrimSpace(line)
	startsWith := func(mark string) bool { return strings.HasPrefix(start, mark) }
	if slices.ContainsFunc([]string{"#", "%", "//", "sep="}, startsWith) {
		return ""
	}
	// A # with a space on both sides cannot be mistaken for part of a name such as "Gate #2".
	if at := strings.Index(strings.ReplaceAll(line, "\t", " "), " # "); at >= 0 && strings.Count(line[:at], `"`)%2 == 0 {
		line = line[:at]
	}
	if line = strings.TrimRight(line, " \t"); !strings.HasSuffix(line, "}") {
		return line
	}
	data := networkXData.FindStringSubmatch(line)
	if data == nil {
		return line
	}
	line = strings.TrimSuffix(line, data[0])
	if weight := networkXWeight.FindStringSubmatch(data[0]); weight != nil {
		line += data[1] + weight[1]
	}
	return line
}

// separatorOf returns the first separator that most of the opening lines hold, and failing that a space.
func separatorOf(lines []string) rune {
	const enough = 100
	var sample []string
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && len(sample) < enough {
			sample = append(sample, quotedText.ReplaceAllString(line, "x"))
		}
	}
	for _, separator := range "\t;,|" {
		holding := 0
		for _, line := range sample {
			if strings.ContainsRune(line, separator) {
				holding++
			}
		}
		// Tabs and spaces may be mixed at will, so tabs alone separate only if every line has one.
		if 2*holding > len(sample) && (separator != '\t' || holding == len(sample) || hasTabbedHeader(sample)) {
			return separator
		}
	}
	return ' '
}

func hasTabbedHeader(sample []string) bool {
	return slices.ContainsFunc(sample, func(line string) bool {
		_, named := namedColumns(strings.Split(line, "\t"))
		return named
	})
}
