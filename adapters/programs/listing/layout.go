package listing

import (
	"strings"

	"golang.org/x/text/width"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

const (
	screenWidth = 80
	columnGap   = 2
)

// A shortener cuts text to a width, and marks the cut.
type shortener func(text []rune, limit int) string

func keepStart(text []rune, limit int) string {
	for widthOf(text) >= limit {
		text = text[:len(text)-1]
	}
	return string(text) + "…"
}

func keepEnd(text []rune, limit int) string {
	for widthOf(text) >= limit {
		text = text[1:]
	}
	return "…" + string(text)
}

func columnWidths(rows [][]string) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], widthOf([]rune(terminal.Line(cell))))
		}
	}
	return widths
}

func widthOfColumns(widths []int) int {
	total := columnGap * (len(widths) - 1)
	for _, columnWidth := range widths {
		total += columnWidth
	}
	return total
}

// layOut returns a line for each row of cells, aligned within the screen. A column with no shortener is never cut.
func layOut(rows [][]string, shorteners []shortener) []string {
	widths := columnWidths(rows)
	narrow(widths, shorteners)

	lines := make([]string, len(rows))
	for i, row := range rows {
		var line strings.Builder
		for column, cell := range row {
			cell = terminal.Line(cell)
			if widthOf([]rune(cell)) > widths[column] {
				cell = shorteners[column]([]rune(cell), widths[column])
			}
			line.WriteString(cell)
			line.WriteString(strings.Repeat(" ", widths[column]-widthOf([]rune(cell))+columnGap))
		}
		lines[i] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

// narrow takes from the widest column that may be cut, until all of them fit.
func narrow(widths []int, shorteners []shortener) {
	for range widthOfColumns(widths) - screenWidth {
		widest := -1
		for column := range widths {
			if shorteners[column] != nil && (widest < 0 || widths[column] >= widths[widest]) {
				widest = column
			}
		}
		widths[widest]--
	}
}

// widthOf counts the cells that text takes in a terminal, where CJK and emoji take two.
func widthOf(text []rune) int {
	cells := len(text)
	for _, c := range text {
		kind := width.LookupRune(c).Kind()
		if kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells++
		}
	}
	return cells
}
