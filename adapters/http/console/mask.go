package console

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/domain"
)

var (
	accountMember = regexp.MustCompile(`(?i)(account|acct|card)[_-]?(number|num|no)$|^(iban|nuban|pan|bvn|number)$`)
	amountMember  = regexp.MustCompile(`(?i)amount|fee|balance`)
	// publicMembers of a destination name a bank or a customer, and no account.
	publicMembers = []string{"bankCode", "bankName", "country", "customerId"}
)

// masker hides account numbers: whatever looks like one, and those of one destination whatever they look like.
type masker struct{ destination domain.Destination }

// Member shows a member of the destination.
func (m masker) Member(name string) string {
	if slices.Contains(publicMembers, name) {
		return m.destination[name]
	}
	return domain.MaskAccount(m.destination[name])
}

// Reference is for a key or a provider's reference, whose other digits people need whole.
func (m masker) Reference(text string) string {
	const shortest = 5
	for name, value := range m.destination {
		if len(value) >= shortest && strings.ContainsAny(value, "0123456789") {
			text = strings.ReplaceAll(text, value, m.Member(name))
		}
	}
	return text
}

// Text is for free text.
func (m masker) Text(text string) string { return domain.Redact(m.Reference(text)) }

// Payload lays out a provider's event. Reading it as JSON keeps its amounts
// legible, and finds an account by its member's name or behind escapes.
func (m masker) Payload(payload []byte) string {
	var out strings.Builder
	decoder, encoder := jsontext.NewDecoder(bytes.NewReader(payload)), jsontext.NewEncoder(&out, jsontext.WithIndent("  "))
	var member string
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return out.String()
		}
		if err == nil {
			within, position := decoder.StackIndex(decoder.StackDepth())
			if within == '{' && position%2 == 1 && token.Kind() == '"' {
				member = token.String()
				token = jsontext.String(m.Text(member))
			} else {
				token = m.value(member, token)
			}
			err = encoder.WriteToken(token)
		}
		if err != nil {
			return m.Text(strings.ToValidUTF8(string(payload), "\uFFFD"))
		}
	}
}

func (m masker) value(member string, token jsontext.Token) jsontext.Token {
	text, isNumber := token.String(), token.Kind() == '0'
	switch {
	case !isNumber && token.Kind() != '"':
		return token
	case accountMember.MatchString(member):
		return jsontext.String(domain.MaskAccount(text))
	case isNumber && amountMember.MatchString(member):
		return token
	}
	if masked := m.Text(text); masked != text {
		return jsontext.String(masked)
	}
	return token
}
