package domain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxNameLength = 128
	maxTextLength = 500
)

// InvalidError is bad input. It uses no key and moves nothing.
type InvalidError struct {
	Field   string
	Problem string
}

// Invalid reports that field is bad; problem continues the sentence that the field begins.
func Invalid(field, problem string) error { return &InvalidError{Field: field, Problem: problem} }

func (e *InvalidError) Error() string { return e.Field + " " + e.Problem }

// ValidateName checks an id that a caller chose.
func ValidateName[S ~string](field string, name S) error {
	if !printableASCII(string(name), maxNameLength) {
		return Invalid(field, fmt.Sprintf("must be 1 to %d printable ASCII characters", maxNameLength))
	}
	return nil
}

func printableASCII(text string, limit int) bool {
	return text != "" && len(text) <= limit &&
		!strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

// validateText checks optional free text.
func validateText(field, text string) error {
	switch {
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return Invalid(field, "must be UTF-8 text without control characters")
	case utf8.RuneCountInString(text) > maxTextLength:
		return Invalid(field, fmt.Sprintf("must be at most %d characters", maxTextLength))
	}
	return nil
}

func requireText(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return Invalid(field, "is required")
	}
	return validateText(field, text)
}

// storable makes a provider's text safe to keep: its words are never a reason to refuse its news.
func storable(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	return fmt.Sprintf("%.*s", maxTextLength, text)
}
