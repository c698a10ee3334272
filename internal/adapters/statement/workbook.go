package statement

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	headRows   = 1000
	maxColumns = 512
)

// openWorkbook makes a table of each sheet, hidden ones too.
func (r *Reader) openWorkbook(file *io.SectionReader) (err error) {
	if err := checkArchive(file); err != nil {
		return err
	}
	if r.workbook, err = excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: MaxUnzippedBytes, RawCellValue: true}); err != nil {
		return damaged(err)
	}
	properties, err := r.workbook.GetWorkbookProps()
	if err != nil {
		return damaged(err)
	}
	from1904 := properties.Date1904 != nil && *properties.Date1904
	names := r.workbook.GetSheetList()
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
		t.rows = func(visit visitor) error { return r.sheetRows(t, from1904, visit) }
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

func damaged(err error) error {
	return fmt.Errorf("the workbook is damaged, so download it again: %w", err)
}

// checkArchive reads every XML part to its end, since excelize takes a damaged sheet for a shorter one.
func checkArchive(file *io.SectionReader) error {
	tooLarge := fmt.Errorf("a workbook may have at most %d MiB, and %d MiB unzipped: save it as CSV", MaxWorkbookBytes>>20, MaxUnzippedBytes>>20)
	if file.Size() > MaxWorkbookBytes {
		return tooLarge
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return damaged(err)
	}
	room := uint64(MaxUnzippedBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return tooLarge
		}
		room -= part.UncompressedSize64
	}
	for _, part := range archive.File {
		if !strings.HasPrefix(part.Name, "xl/") || !strings.HasSuffix(part.Name, ".xml") {
			continue
		}
		content, err := part.Open()
		if err != nil {
			return damaged(err)
		}
		for tokens := xml.NewDecoder(content); err == nil; {
			_, err = tokens.Token()
		}
		if _ = content.Close(); !errors.Is(err, io.EOF) {
			return damaged(err)
		}
	}
	return nil
}

// sheetRows streams a sheet's stored values, which no display format has rounded.
func (r *Reader) sheetRows(t *table, from1904 bool, visit visitor) error {
	rows, err := r.workbook.Rows(t.sheet)
	if err != nil {
		return damaged(err)
	}
	defer func() { _ = rows.Close() }()
	for line := 1; rows.Next(); line++ {
		cells, err := rows.Columns()
		if err = cmp.Or(err, rows.Error()); err != nil {
			return damaged(err)
		}
		if len(cells) > maxColumns {
			return fmt.Errorf("line %d has more than %d columns", line, maxColumns)
		}
		for i, cell := range cells {
			cells[i] = storedNumber(cell, t.has(dateRole) && i == t.columns[dateRole], from1904)
		}
		if len(cells) > 0 && !visit(cells, line) {
			return nil
		}
	}
	return rows.Error()
}

// storedNumber writes a serial date as a date, and a binary fraction with the 15 digits that a spreadsheet keeps.
func storedNumber(cell string, isDate, from1904 bool) string {
	const firstSerial, lastSerial, digits = 35000, 110000, 15
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return cell
	}
	if isDate && firstSerial < value && value < lastSerial {
		day, _ := excelize.ExcelDateToTime(value, from1904) // It fails only below zero.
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
