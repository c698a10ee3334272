package postgres

import (
	"context"
	"flag"
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/domaintest"
	"github.com/sendonce/sendonce/domain/moneyin"
	"github.com/sendonce/sendonce/domain/onboarding"
	"github.com/sendonce/sendonce/domain/recipients"
	"github.com/sendonce/sendonce/internal/pgtest"
	"github.com/sendonce/sendonce/ports"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
	os.Exit(pgtest.Main(m))
}

// bank is a migrated database whose books are checked when the test ends.
type bank struct {
	*Store
	t       *testing.T
	url     string
	work    *UnitOfWork
	batches batchCount
	// replaced is set once its shards are out of date.
	replaced bool
}

type batchCount struct {
	ports.Unmonitored
	commits atomic.Int64
}

func (c *batchCount) Committed(int) { c.commits.Add(1) }

func newBank(t *testing.T) *bank {
	t.Helper()
	url := pgtest.NewDatabase(t)
	if _, err := Migrate(t.Context(), url, func(string) {}); err != nil {
		t.Fatal(err)
	}
	return openBank(t, url)
}

// distribute deals the bank's customers among four shards on its one server, and opens it again.
func (b *bank) distribute() *bank {
	b.t.Helper()
	if err := Distribute(b.t.Context(), b.url, Distribution{Shards: 4, WithoutCitus: true, Progress: func(string) {}}); err != nil {
		b.t.Fatal(err)
	}
	b.replaced = true
	return openBank(b.t, b.url)
}

func openBank(t *testing.T, url string) *bank {
	t.Helper()
	store, err := Open(t.Context(), url, Sealing{})
	if err != nil {
		t.Fatal(err)
	}
	b := &bank{Store: store, t: t, url: url}
	b.work = NewUnitOfWork(store, &b.batches)
	t.Cleanup(func() {
		defer store.Close()
		if b.replaced {
			return
		}
		if err := store.Verify(context.Background(), func(problem string) { t.Error(problem) }); err != nil {
			t.Error(err)
		}
	})
	return b
}

func usd(minor int64) domain.Money { return domain.Money{Minor: minor, Currency: "USD"} }

func keyed[R any](customer domain.CustomerID, key domain.Key, command domain.KeyedCommand[R]) domain.Work {
	return domain.Once(domaintest.Request(customer, key), command, domain.Renderer[R]{
		Result:  func(R) domain.Response { return domain.Response{Status: 200, Body: []byte("done")} },
		Refusal: func(r *domain.Refusal) domain.Response { return domain.Response{Status: 422, Body: []byte(r.Code)} },
	})
}

func sendOrder(customer domain.CustomerID, key domain.Key, minor int64) domain.Work {
	return keyed(customer, key, domain.Send{
		SendIntent: domain.SendIntent{Recipient: "r1", Amount: usd(minor)},
		Policy:     &domain.Policy{}, Routes: domain.Routes{"USD": "bank"},
	})
}

func openingOrders(id domain.CustomerID, funds int64) []domain.Work {
	return []domain.Work{
		keyed(domain.House, domain.Key(id), onboarding.CreateCustomer{ID: id, KYC: domain.Verified, Tier: domain.DefaultTier}),
		keyed(id, "r1", recipients.Add{ID: "r1", Name: "R", Currency: "USD", Destination: domain.Destination{"accountNumber": "1"}}),
		keyed(id, "funds", moneyin.AddDeposit{Amount: usd(funds), Reference: "funds"}),
	}
}

func (b *bank) do(o domain.Work) (domain.Decision, error) {
	return b.work.Do(b.t.Context(), o)
}

func (b *bank) must(orders ...domain.Work) {
	b.t.Helper()
	for _, o := range orders {
		if decision, err := b.do(o); err != nil || decision.Response.Status > 200 {
			b.t.Fatalf("%s, %v", decision.Response.Body, err)
		}
	}
}

func (b *bank) open(customers ...domain.CustomerID) {
	b.t.Helper()
	for _, id := range customers {
		b.must(openingOrders(id, 1000)...)
	}
}

// together runs the orders as one batch, in the order given.
func (b *bank) together(orders ...domain.Work) []*job {
	jobs := make([]*job, len(orders))
	for i, o := range orders {
		jobs[i] = b.work.newJob(b.t.Context(), o)
	}
	b.work.admitted.Add(int64(len(jobs)))
	b.work.enqueue(jobs...)
	for _, j := range jobs {
		<-j.done
	}
	return jobs
}

func (b *bank) available(customer domain.CustomerID) int64 {
	b.t.Helper()
	found, err := b.Wallets(b.t.Context(), customer, time.Time{})
	if err != nil || len(found) != 1 {
		b.t.Fatalf("the wallets of %s: %v, %v", customer, found, err)
	}
	return found[0].Available
}

// session is a connection of the test's own, which has run the given statements.
func (b *bank) session(sql string, args ...any) *pgx.Conn {
	b.t.Helper()
	conn, err := pgx.Connect(b.t.Context(), b.url)
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	b.exec(conn, fmt.Sprintf(sql, args...))
	return conn
}

func (b *bank) exec(conn *pgx.Conn, sql string) {
	b.t.Helper()
	if _, err := conn.Exec(b.t.Context(), sql); err != nil {
		b.t.Fatal(err)
	}
}

func (b *bank) count(sql string) (n int) {
	b.t.Helper()
	if err := b.pool.QueryRow(b.t.Context(), sql).Scan(&n); err != nil {
		b.t.Fatal(err)
	}
	return n
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}
