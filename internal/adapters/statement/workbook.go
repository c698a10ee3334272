package statement

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	headRows   = 1000
	maxColumns = 512
)

// Workbook is an open .xlsx file.
type Workbook interface {
	Sheets() []string
	// EachRow gives visit the stored values, which no display format has rounded, of each row
	// that is not blank, until it returns false.
	EachRow(sheet string, visit func(cells []string, line int) bool) error
	// Date is the time that a serial number above zero stands for.
	Date(serial float64) time.Time
	Close() error
}

var newWorkbook = func(*io.SectionReader) (Workbook, error) {
	return nil, errors.New(`this build does not read .xlsx: save the statement as CSV, ` +
		`or add import _ "github.com/sendonce/sendonce/adapters/xlsx" to your main package`)
}

// RegisterWorkbooks is called by package xlsx when it is imported. Importing it from here would
// add the spreadsheet library to the go.mod of every team that builds a binary of its own.
func RegisterWorkbooks(open func(*io.SectionReader) (Workbook, error)) { newWorkbook = open }

// openWorkbook makes a table of each sheet, hidden ones too.
func (r *Reader) openWorkbook(file *io.SectionReader) (err error) {
	if r.workbook, err = newWorkbook(file); err != nil {
		return err
	}
	names := r.workbook.Sheets()
	if len(names) == 0 {
		return wrongFormat("a zip archive with no .xlsx sheets")
	}
	for _, name := range r.format.Sheet {
		if !slices.Contains(names, name) {
			return fmt.Errorf("--sheet %q: the workbook has only %q", name, names)
		}
	}
	for _, name := range names {
		if len(r.format.Sheet) > 0 && !slices.Contains(r.format.Sheet, name) {
			continue
		}
		t := &table{sheet: name}
		t.rows = func(visit visitor) error { return r.sheetRows(t, visit) }
		t.header, err = findHeader(func(visit visitor) error {
			return t.rows(func(cells []string, line int) bool { return line <= headRows && visit(cells, line) })
		}, r.format)
		if err != nil && !errors.Is(err, errNoHeader) {
			return t.onSheet(err)
		}
		r.tables = append(r.tables, t)
	}
	if !slices.ContainsFunc(r.tables, func(t *table) bool { return t.cells != nil }) {
		return errNoHeader
	}
	return nil
}

func (r *Reader) sheetRows(t *table, visit visitor) error {
	var tooWide error
	err := r.workbook.EachRow(t.sheet, func(cells []string, line int) bool {
		if len(cells) > maxColumns {
			tooWide = fmt.Errorf("line %d has more than %d columns", line, maxColumns)
			return false
		}
		for i, cell := range cells {
			cells[i] = r.storedNumber(cell, t.has(dateRole) && i == t.columns[dateRole])
		}
		return visit(cells, line)
	})
	return cmp.Or(tooWide, err)
}

// storedNumber writes a serial date as a date, and a binary fraction with the 15 digits that a spreadsheet keeps.
func (r *Reader) storedNumber(cell string, isDate bool) string {
	const firstSerial, lastSerial, digits = 35000, 110000, 15
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return cell
	}
	if isDate && firstSerial < value && value < lastSerial {
		day := r.workbook.Date(value)
		if strings.Contains(cell, ".") {
			return day.Format(time.DateTime)
		}
		return day.Format(time.DateOnly)
	}
	if !strings.Contains(cell, ".") || len(cell) <= digits && !strings.ContainsAny(cell, "eE") {
		return cell
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return strconv.FormatFloat(value, 'f', -1, 64)
}
