package paystackfake

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// Paystack leaves the underscore out of what a charge's reference may hold.
var chargeReference = regexp.MustCompile(`^[A-Za-z0-9.=-]*$`)

const codePrefix = "AUTH_"

type mandate struct {
	email            string
	approved, active bool
}

// Deposit pays money into a dedicated account, and returns the event for it.
func (s *Server) Deposit(accountNumber string, amount domain.Money) (w ports.Webhook) {
	s.locked(func() {
		e := s.add(&s.transactions, entry{status: "success", amount: amount, channel: "dedicated_nuban", account: accountNumber})
		w = s.Event("charge.success", showTransaction(e))
	})
	return w
}

// ApproveMandate is the customer's consent to the request with this handle. It returns the event for it.
func (s *Server) ApproveMandate(handle string) ports.Webhook {
	s.locked(func() { s.mandates[handle].approved = true })
	return s.Event("direct_debit.authorization.created", object{"authorization_code": codePrefix + handle, "active": false})
}

// ActivateMandate is the bank's consent, after which the mandate can be charged. It returns the event for it.
func (s *Server) ActivateMandate(handle string) ports.Webhook {
	s.locked(func() { s.mandates[handle].approved, s.mandates[handle].active = true, true })
	return s.Event("direct_debit.authorization.active", object{"authorization_code": codePrefix + handle, "active": true, "reference": handle})
}

// SettleCharge gives a charge, which starts as "processing", a status such as "success". It returns the event for it.
func (s *Server) SettleCharge(reference, status string) (w ports.Webhook) {
	s.locked(func() {
		e := s.transactions.must(reference)
		e.status = status
		w = s.Event("charge."+status, showTransaction(e))
	})
	return w
}

// Charged lists what was, or is being, taken from a mandate under a reference.
func (s *Server) Charged(reference string) []domain.Money { return s.made(&s.transactions, reference) }

func showTransaction(e *entry) object {
	members := showListedTransaction(e)
	members["authorization"] = object{"channel": e.channel, "authorization_code": codePrefix + e.reference, "receiver_bank_account_number": e.account}
	return members
}

// showListedTransaction leaves out the receiving account, as Paystack's specification does.
func showListedTransaction(e *entry) object {
	members := e.members()
	members["channel"], members["metadata"], members["authorization"] = e.channel, "", object{"channel": e.channel}
	return members
}

func (s *Server) createCustomer(r request) reply {
	if !strings.Contains(r.Email, "@") {
		return no(http.StatusBadRequest, "missing_params", "Email Address is required")
	}
	code := "CUS_" + r.Email
	if s.accounts[code] == "" {
		s.serial++
		s.accounts[code] = fmt.Sprintf("99%08d", s.serial)
	}
	return ok(object{"customer_code": code})
}

func (s *Server) createAccount(r request) reply {
	if s.accounts[r.Customer] == "" {
		return no(http.StatusBadRequest, "not_found", "Customer not found")
	}
	return ok(object{"account_number": s.accounts[r.Customer], "account_name": "ACCOUNT HOLDER", "bank": object{"name": "Test Bank"}})
}

func (s *Server) requestMandate(r request) reply {
	if !strings.Contains(r.Email, "@") || r.Channel != "direct_debit" {
		return no(http.StatusBadRequest, "invalid_params", "The email or channel is invalid")
	}
	s.serial++
	handle := fmt.Sprintf("mandate%d", s.serial)
	s.mandates[handle] = &mandate{email: r.Email}
	return ok(object{"reference": handle, "redirect_url": "https://paystack.example/" + handle})
}

func (s *Server) verifyMandate(r request) reply {
	handle := r.http.PathValue("reference")
	if m := s.mandates[handle]; m != nil && m.approved {
		return ok(object{"authorization_code": codePrefix + handle, "channel": "direct_debit", "active": m.active})
	}
	return no(http.StatusNotFound, "unknown", "Authorization does not exist")
}

func (s *Server) charge(r request) reply {
	switch m := s.mandates[strings.TrimPrefix(r.AuthorizationCode, codePrefix)]; {
	case r.Amount < 1 || !chargeReference.MatchString(r.Reference):
		return no(http.StatusBadRequest, "invalid_params", "The amount or reference is invalid")
	case m == nil || !m.active || m.email != r.Email:
		return no(http.StatusBadRequest, "invalid_params", "Authorization code is invalid")
	case s.transactions.byReference[r.Reference] != nil:
		return no(http.StatusBadRequest, "duplicate_reference", "Duplicate Transaction Reference")
	}
	return ok(showTransaction(s.add(&s.transactions, entry{reference: r.Reference, status: "processing", amount: r.money(), channel: "direct_debit"})))
}

func (s *Server) verifyTransaction(r request) reply {
	if e := s.transactions.byReference[r.http.PathValue("reference")]; e != nil {
		return ok(showTransaction(e))
	}
	return no(http.StatusBadRequest, "transaction_not_found", "Transaction reference not found")
}

func (s *Server) listTransactions(r request) reply {
	return s.transactions.page(r.http.URL.Query(), showListedTransaction)
}
