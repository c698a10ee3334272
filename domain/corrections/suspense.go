package corrections

import "github.com/sendonce/sendonce/domain"

// GaveOut refuses to assign a case's money if the corrections since it opened seem to have given it out already.
// A credit from suspense names no case, so it counts when it has the case's amount or goes to the same customer.
// One that is only proposed counts too, since it may be approved at any moment.
func GaveOut(since []Correction, unmatched domain.Case, assignee domain.CustomerID) error {
	var outMinor int64
	var alike bool
	for _, c := range since {
		switch {
		case c.Account != domain.SuspenseAccount || c.Amount.Currency != unmatched.Amount.Currency:
		case c.Kind == Credit && c.Status != Rejected:
			outMinor += c.Amount.Minor
			alike = alike || c.Amount == unmatched.Amount || c.Customer == assignee
		case c.Kind == Debit && c.Status == Applied:
			outMinor -= c.Amount.Minor
		}
	}
	if unmatched.Amount.Minor > 0 && outMinor > 0 && (alike || outMinor == unmatched.Amount.Minor) {
		return domain.Refuse(domain.ActionNotAllowed, "a correction that credits a wallet from suspense may be this money; "+
			"credit whatever is still owed with a correction, and dismiss the case")
	}
	return nil
}
