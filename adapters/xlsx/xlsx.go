// Package xlsx lets reconciliation read statements that are .xlsx workbooks. The sendonce command
// has it. A team's own binary, which would otherwise not need the spreadsheet library, adds:
//
//	import _ "github.com/sendonce/sendonce/adapters/xlsx"
package xlsx

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/sendonce/sendonce/internal/adapters/statement"
)

func init() { statement.RegisterWorkbooks(open) }

type workbook struct {
	*excelize.File
	from1904 bool
}

func open(file *io.SectionReader) (statement.Workbook, error) {
	if err := checkArchive(file); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: statement.MaxUnzippedBytes, RawCellValue: true})
	if err != nil {
		return nil, damaged(err)
	}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, errors.Join(damaged(err), book.Close())
	}
	return workbook{File: book, from1904: properties.Date1904 != nil && *properties.Date1904}, nil
}

func (w workbook) Sheets() []string { return w.GetSheetList() }

func (w workbook) EachRow(sheet string, visit func(cells []string, line int) bool) error {
	rows, err := w.Rows(sheet)
	if err != nil {
		return damaged(err)
	}
	defer func() { _ = rows.Close() }()
	for line := 1; rows.Next(); line++ {
		cells, err := rows.Columns()
		if err = cmp.Or(err, rows.Error()); err != nil {
			return damaged(err)
		}
		if len(cells) > 0 && !visit(cells, line) {
			return nil
		}
	}
	return rows.Error()
}

func (w workbook) Date(serial float64) time.Time {
	day, _ := excelize.ExcelDateToTime(serial, w.from1904) // It fails only below zero.
	return day
}

func damaged(err error) error {
	return fmt.Errorf("the workbook is damaged, so download it again: %w", err)
}

// checkArchive reads every XML part to its end, since excelize takes a damaged sheet for a shorter one.
func checkArchive(file *io.SectionReader) error {
	tooLarge := fmt.Errorf("a workbook may have at most %d MiB, and %d MiB unzipped: save it as CSV",
		statement.MaxWorkbookBytes>>20, statement.MaxUnzippedBytes>>20)
	if file.Size() > statement.MaxWorkbookBytes {
		return tooLarge
	}
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return damaged(err)
	}
	room := uint64(statement.MaxUnzippedBytes)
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
