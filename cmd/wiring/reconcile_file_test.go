package wiring_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/sendonce/sendonce/domain"
)

// newNairaDay has {A}, 1500.50 NGN and paid, and {F}, 75.02 NGN and refunded.
func newNairaDay(t *testing.T) *tradingDay {
	d := newTradingDay(t)
	d.query(`UPDATE transfers SET provider = 'other'`)
	d.ours("A", domain.Paid, 12)
	d.ours("F", domain.Failed, 12)
	d.query(`UPDATE transfers SET currency = 'NGN', amount = CASE memo WHEN 'A' THEN 150050 ELSE 7502 END WHERE provider = 'bank'`)
	return d
}

func TestAStatementFileNeverHidesABreak(t *testing.T) {
	d := newNairaDay(t)
	fill := strings.NewReplacer("{A}", payoutNamed("A"), "{F}", payoutNamed("F"), "{D}", "2026-03-02", " / ", "\n",
		"{BARE}", strings.ToUpper(strings.ReplaceAll(payoutNamed("A"), "-", "")))
	const (
		clean    = "No breaks."
		bank     = "Date,Narration,Debit,Credit / {D},{A},1500.50, / "
		balanced = "Date,Narration,Debit,Credit,Balance / "
		returned = bank + "{D},{F},75.02, / {D},{F},,75.02 / {D},{F},,-75.02"
	)
	for name, test := range map[string]struct{ file, flags, want string }{
		"payees named like totals":   {file: bank + "{D},TOTAL 0412 FILLING STATION,50000.00, / {D},SUMMIT,7000.00,", want: "only theirs 2"},
		"a dated total":              {file: bank + "{D},TOTAL,1500.50,", want: "only theirs 1"},
		"a negative credit":          {file: returned, want: "--credits"},
		"a return taken back":        {file: returned, flags: "--credits=positive", want: "status differs 1"},
		"an amount reversed":         {file: "id,Created (UTC),Amount,Amount Reversed,Currency,Transfer Group / tr_1,{D} 12:00,1500.50,1500.50,ngn,{A}", want: "status differs 1"},
		"a part reversed":            {file: "Reference,Amount,Amount Reversed / {A},1500.50,0.50", want: "amount differs 1"},
		"a reversal with its own id": {file: "Reference,Transaction ID,Amount,Status / {A},1,1500.50,paid / {A},2,1500.50,reversal", want: "status differs 1"},
		"the year first":             {file: "Date,Narration,Debit / 26/03/02,{A},1500.50 / 26/03/02,unknown,9.00", want: "only theirs 1"},
		"a transaction type":         {file: "Date,Reference,Amount,Transaction Type / {D},{A},1500.50,Debit / {D},top-up,9000.00,Credit", want: clean},
		"a type of reversal":         {file: "Reference,Amount,Type / {A},1500.50,Reversal", want: "--direction"},
		"an unnamed direction":       {file: "Date,Description,Amount, / {D},{A},1500.50, / {D},top-up,+ 9000.00,CR", want: `--column direction="column 4"`},
		"our id in the remarks":      {file: "Trans Date,Reference,Debit,Credit,Remarks / {D},0,1500.50,,NIP OUT {A} TO ADA", want: clean},
		"our id without hyphens":     {file: "Date,Narration,Debit / {D},NIP/{BARE}/ADA,1500.50", want: clean},
		"a balance brought forward":  {file: bank + "{D},Balance B/F,0.00,0.00", want: clean},
		"amount, debit and credit":   {file: "Reference,Amount,Debit,Credit / {A},1500.50,1500.50, / top-up,9.00,,9.00", want: clean},
		"withdrawal and lodgement":   {file: "Reference,Withdrawal,Lodgement / {A},1500.50, / top-up,,9.00", want: clean},
		"naira signs":                {file: "Reference,Debit(₦) / {A},N1500.50", want: clean},
		"two minus signs":            {file: "Reference,Amount / {A},-1500.50 / {F},-75.02 / {F},--75.02", want: clean},
		"a quote in a name":          {file: `Reference,Name,Amount / {A},Ada "Junior" Test,1500.50`, want: clean},
		"a neutral line":             {file: "Reference,Amount,Direction / {A},1500.50,OUT / swap,9.00,NEUTRAL", want: clean},
		"skipped rows are counted":   {file: "Acme / " + bank + ",,, / Total,,1500.50,", want: "1 skipped: no amount and 2 skipped: title or header and 1 skipped: total or balance matched 1"},
		"a wrong total":              {file: bank + ",Total,1600.50,", want: `line 3: the total "1600.50"`},
		"a filtered file":            {file: bank + ",Total,1600.50,", flags: "--filtered", want: clean},
		"oldest first":               {file: balanced + "{D},Opening balance,,,2000.00 / {D},{A},1500.50,,499.50 / {D},top-up,,1.00,500.50", want: clean},
		"newest first":               {file: balanced + "{D},top-up,,1.00,500.50 / {D},{A},1500.50,,499.50", want: clean},
		"a row missing":              {file: balanced + "{D},{A},1500.50,,499.50 / {D},top-up,,1.00,400.50", want: `line 3: the balance "400.50"`},
		"the last row missing":       {file: "Closing balance,400.00 / " + balanced + "{D},{A},1500.50,,499.50", want: "do not lead from the opening balance"},
		"MT940":                      {file: ":20:X / :25:123 / :60F:C260302NGN1,00", want: "MT940"},
		"camt.053":                   {file: `<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02">`, want: "camt.053"},
		"old Excel":                  {file: "\xd0\xcf\x11\xe0\xa1\xb1", want: "old .xls"},
		"a PDF":                      {file: "%PDF-1.7", want: "is a PDF"},
	} {
		t.Run(name, func(t *testing.T) {
			d.t = t
			path, code := filepath.Join(t.TempDir(), "s"), 1
			if err := os.WriteFile(path, []byte(fill.Replace(test.file)), 0o600); err != nil {
				t.Fatal(err)
			}
			if test.want == clean || strings.Contains(test.want, "skipped") {
				code = 0
			}
			d.reconcile(code, test.want, append(strings.Fields(test.flags), "--dry-run", "--currency", "NGN", "--file", path)...)
		})
	}
}

func TestEverySheetOfAWorkbookIsCompared(t *testing.T) {
	const secondOfMarch = 46083
	d, book, path := newNairaDay(t), excelize.NewFile(), filepath.Join(t.TempDir(), "statement.xlsx")
	for sheet, row := range map[string][]any{"One": {secondOfMarch + .5, payoutNamed("A"), 1500.5}, "Two": {secondOfMarch, "unknown", 9.25}} {
		_, _ = book.NewSheet(sheet)
		_ = book.SetSheetRow(sheet, "A2", &[]any{"Date", "Narration", "Debit (NGN)"})
		_ = book.SetSheetRow(sheet, "A4", &row)
	}
	_ = book.SetCellDefault("One", "C4", "1500.4999999999998") // As a sum leaves it.
	if err := book.SaveAs(path); err != nil {
		t.Fatal(err)
	}
	d.reconcile(1, `only theirs, line 4 of sheet "Two"`, "--dry-run", "--file", path)
	d.reconcile(0, "matched 1", "--file", path, "--sheet", "One")
}
