package statement

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/reconcile"
	"github.com/sendonce/sendonce/ports"
)

// Skip says why a row is not compared.
type Skip string

// The reasons to skip a row.
const (
	SkipHeader    Skip = "title or header"
	SkipNoAmount  Skip = "no amount"
	SkipSum       Skip = "total or balance"
	SkipNeutral   Skip = "neither in nor out"
	SkipUnsettled Skip = "credit not received"
	SkipNoTable   Skip = "on a sheet with no table"
)

// SkippedRow is a row that is not compared.
type SkippedRow struct {
	Sheet  string
	Number int
	Why    Skip
}

// Reader reads one statement, a row at a time.
type Reader struct {
	format   Format
	tables   []*table
	spool    *os.File
	workbook *excelize.File
}

// visitor is given each row that is not blank, until it returns false. The cells may be reused.
type visitor func(cells []string, line int) bool

type rowSource func(visitor) error

// table is a CSV file or one sheet. A sheet with no header has no columns.
type table struct {
	sheet string
	rows  rowSource
	header
	conventions
}

// Open reads a CSV file of up to [MaxCSVBytes] or a workbook of up to [MaxWorkbookBytes], only as far as it takes
// to learn how it is written. A time that names no zone is in that of the period. The caller closes the reader.
func Open(file io.Reader, format Format, period ports.Period) (*Reader, error) {
	r := &Reader{format: format}
	err := r.openFile(file)
	for _, t := range r.tables {
		if err == nil && t.cells != nil {
			err = t.onSheet(t.learn(format, period))
		}
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Columns says which columns are read as what, so that a wrong choice can be seen.
func (r *Reader) Columns() string {
	var chosen []string
	for _, t := range r.tables {
		if t.cells == nil {
			continue
		}
		if t.sheet != "" {
			chosen = append(chosen, fmt.Sprintf("on sheet %q", t.sheet))
		}
		for role := range roles {
			if t.has(role) {
				chosen = append(chosen, fmt.Sprintf("%s=%q", roleNames[role], t.cell(t.cells, role)))
			}
		}
		for _, i := range t.reversals {
			chosen = append(chosen, fmt.Sprintf("reversals in %q", t.cells[i]))
		}
		if !t.has(statusRole) {
			chosen = append(chosen, "no status, so every debit counts as paid")
		}
	}
	return strings.Join(chosen, ", ")
}

// Lines yields each row or passes it to skipped. It ends at the first error, which may come after
// the last line, when the file's balances do not add up. The lines before an error are not to be acted on.
func (r *Reader) Lines(skipped func(SkippedRow) error) iter.Seq2[reconcile.ListedLine, error] {
	return func(yield func(reconcile.ListedLine, error) bool) {
		for _, t := range r.tables {
			var (
				problem error
				stopped bool
			)
			sums := &sums{table: t, unchecked: r.format.Filtered}
			err := t.eachRow(func(row []string, number int) bool {
				line, why, err := t.read(row, number, sums)
				switch {
				case err != nil:
					problem = fmt.Errorf("line %d: %w", number, err)
				case why != "":
					problem = skipped(SkippedRow{Sheet: t.sheet, Number: number, Why: why})
				default:
					line.Sheet, line.Number = t.sheet, number
					stopped = !yield(line, nil)
				}
				return problem == nil && !stopped
			})
			if stopped {
				return
			}
			if err = cmp.Or(err, problem, sums.finish()); err != nil {
				yield(reconcile.ListedLine{}, t.onSheet(err))
				return
			}
		}
	}
}

func (t *table) onSheet(err error) error {
	if err == nil || t.sheet == "" {
		return err
	}
	return fmt.Errorf("sheet %q: %w", t.sheet, err)
}

func (t *table) eachRow(visit visitor) error {
	return t.rows(func(row []string, line int) bool {
		for i, cell := range row {
			row[i] = bare(cell)
		}
		return visit(row, line)
	})
}

// bare strips padding, and the marks by which spreadsheets keep a cell as text.
func bare(cell string) string {
	cell = strings.TrimSpace(cell)
	if strings.HasPrefix(cell, `="`) {
		return strings.Trim(cell[1:], `"`)
	}
	return strings.TrimPrefix(cell, "'")
}

// read decides what a row is. One with our id, or with a date and an amount, is a line or an error.
func (t *table) read(row []string, number int, sums *sums) (l reconcile.ListedLine, _ Skip, _ error) {
	reference, ours := t.reference(row)
	amount, _ := t.amount(row)
	switch {
	case t.cells == nil && (ours || slices.ContainsFunc(row, isDate) && slices.ContainsFunc(row, isDecimal)):
		return l, "", errors.New("this looks like a transaction, and the sheet has no header: add one, or choose sheets with --sheet")
	case t.cells == nil:
		return l, SkipNoTable, nil
	case number < t.line && ours:
		return l, "", errors.New("a transfer's id is above the header: move the row, or name the columns with --column")
	case number <= t.line || !ours && t.repeats(row):
		sums.noteSummary(row, number)
		return l, SkipHeader, nil
	case !ours && !nonZero(amount) && sums.noteSummary(row, number):
		return l, SkipSum, nil
	case !ours && isNothing(amount):
		if isDate(t.cell(row, dateRole)) && slices.ContainsFunc(t.unused, func(i int) bool { return isDecimal(at(row, i)) }) {
			return l, "", errors.New("the amount is blank and another column has one: name it with --column amount=HEADING, or use --ignore HEADING")
		}
		return l, SkipNoAmount, nil
	case len(row) > len(t.cells) && strings.Join(row[len(t.cells):], "") != "":
		return l, "", fmt.Errorf("it has %d cells and the header %d: put quotes around a cell that holds the separator", len(row), len(t.cells))
	case ours || strings.ContainsFunc(t.cell(row, dateRole), isDigit):
	case slices.ContainsFunc(row, isTotalLabel):
		return l, SkipSum, sums.checkTotal(row, number)
	case sums.noteSummary(row, number):
		return l, SkipSum, nil
	}

	l, err := t.parse(row)
	if err != nil {
		return l, "", err
	}
	l.Reference = reference
	neutral := !ours && fold(t.cell(row, directionRole)) == "neutral"
	if err := sums.add(l, row, l.State == domain.PayoutPaid && !neutral); err != nil {
		return l, "", err
	}
	switch {
	case neutral:
		return l, SkipNeutral, nil
	case l.Credit && l.State != domain.PayoutPaid && l.State != domain.PayoutReturned:
		return l, SkipUnsettled, nil
	case l.Credit:
		l.State = domain.PayoutReturned
	case l.State == domain.PayoutPaid || l.State == domain.PayoutAccepted:
		err = t.applyReversals(&l, row)
	}
	if err == nil {
		err = t.checkUnused(l, row)
	}
	return l, "", err
}
