// Package statement reads CSV and .xlsx statements as finance people save them, and writes
// CSV that a spreadsheet will not run.
package statement

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// formulaStart also looks after separators and line breaks: a spreadsheet that splits on
// semicolons ignores our quoting, and begins a new cell there.
var (
	formulaStart = regexp.MustCompile(`(^|[,;\t\r\n])([\p{Z}"]*[=+\-@＝＋－＠])`)
	plainNumber  = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
)

// Cell makes text safe to export: an apostrophe goes before whatever a spreadsheet
// could take for a formula. A plain number stays a number, even a negative one.
func Cell(text string) string {
	first, _ := utf8.DecodeRuneInString(text)
	beginsOnlyWithAWord := isWordPart(first) && !strings.ContainsAny(text, ",;\t\r\n")
	if beginsOnlyWithAWord || !strings.ContainsAny(text, "=+-@＝＋－＠") || plainNumber.MatchString(text) {
		return text
	}
	text = formulaStart.ReplaceAllString(text, "$1'$2")
	if strings.ContainsAny(text[:1], "\t\r\n") {
		return "'" + text
	}
	return text
}
