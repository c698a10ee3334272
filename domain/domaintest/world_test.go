package domaintest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/domaintest"
)

// witness hears a world's complaints in place of a test.
type witness struct {
	strings.Builder
	atEnd func()
}

func (*witness) Helper()                             {}
func (w *witness) Cleanup(f func())                  { w.atEnd = f }
func (w *witness) Errorf(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func TestAWorldComplainsOfEachBreach(t *testing.T) {
	alice := domain.WalletRef{Customer: "alice", Currency: "USD"}
	asBob := func(decide func(*domain.Snapshot) domain.Decision) func(*domaintest.World, domain.Transfer) {
		return func(w *domaintest.World, _ domain.Transfer) {
			_, _ = w.Do(domain.Needs{Customers: []domain.CustomerID{"bob"}}, func(s *domain.Snapshot) (domain.Decision, error) { return decide(s), nil })
		}
	}
	for says, breach := range map[string]func(*domaintest.World, domain.Transfer){
		"reads more than it needs": asBob(func(s *domain.Snapshot) domain.Decision { return domain.Decision{Result: s.Wallets[alice]} }),
		"locked only": asBob(func(*domain.Snapshot) domain.Decision {
			return domain.Decision{Changes: domain.Changes{Wallets: []domain.Wallet{{WalletRef: alice}}}}
		}),
		"changed its snapshot": asBob(func(s *domain.Snapshot) domain.Decision {
			s.Wallets[alice] = domain.Wallet{}
			return domain.Decision{}
		}),
		"its entries give": func(w *domaintest.World, _ domain.Transfer) { w.Wallets[alice] = domain.Wallet{Available: 1} },
		"a second send": func(w *domaintest.World, _ domain.Transfer) {
			w.Recorded.Entries = append(w.Recorded.Entries, w.Recorded.Entries[1])
		},
		"do not fit": func(w *domaintest.World, sent domain.Transfer) {
			sent.Status = domain.Failed
			w.Transfers[sent.ID] = sent
		},
		"nothing explains": func(w *domaintest.World, sent domain.Transfer) { delete(w.Transfers, sent.ID) },
		"setting up":       func(w *domaintest.World, _ domain.Transfer) { w.AddRecipient("nobody", "r1", "USD") },
	} {
		var heard witness
		w := domaintest.New(&heard)
		w.AddCustomer("alice", domain.DefaultTier)
		w.Fund("alice", domain.Money{Minor: 100, Currency: "USD"})
		w.AddRecipient("alice", "r1", "USD")
		sent := w.Send("alice", "k", "r1", domain.Money{Minor: 10, Currency: "USD"}).Result
		if w.CheckBooks(); heard.Len() > 0 {
			t.Fatalf("a sound world complained: %s", &heard)
		}
		breach(w, sent)
		if heard.atEnd(); !strings.Contains(heard.String(), says) {
			t.Errorf("want %q, heard %q", says, &heard)
		}
	}
}
