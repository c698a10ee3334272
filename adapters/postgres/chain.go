package postgres

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
)

// Entries have no seals. Each wallet has a running digest of its entries instead, which its own seal covers.

// chainer adds entries to digests. It is the buffer that they share.
type chainer []byte

func (c *chainer) add(digest domain.ID, e *domain.Entry) domain.ID {
	*c = entries.appendContext(append((*c)[:0], digest[:]...), e)
	sum := sha256.Sum256(*c)
	return domain.ID(sum[:])
}

func init() { wallets.beforeSealing = chainEntries }

// chainEntries adds a transaction's entries to their wallets' digests. A wallet from before
// the data key has none until `sendonce seal` has read its history.
func chainEntries(s *domain.Snapshot, added, replaced []domain.Wallet) {
	posted := domain.Entries.Written(s)
	digests := make(map[domain.WalletRef]*domain.ID, len(added)+len(replaced))
	for i := range added {
		digests[added[i].WalletRef] = &added[i].Digest
	}
	for i := range replaced {
		if !replaced[i].Digest.IsZero() {
			digests[replaced[i].WalletRef] = &replaced[i].Digest
		}
	}
	chain := make(chainer, 0, usualContext)
	for i := range posted {
		if digest := digests[walletOf(&posted[i])]; digest != nil {
			*digest = chain.add(*digest, &posted[i])
		}
	}
}

func walletOf(e *domain.Entry) domain.WalletRef {
	return domain.WalletRef{Customer: e.Customer, Currency: e.Amount.Currency}
}

// history is the digest of a wallet's entries up to a time.
type history struct {
	digest domain.ID
	upTo   time.Time
}

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// readHistories adds the entries that the condition picks to their wallets' histories.
func readHistories(ctx context.Context, db querier, into map[domain.WalletRef]history, where string, args ...any) error {
	rows, _ := db.Query(ctx, entries.selectAll+where+` ORDER BY customer_id, currency, at`, args...)
	var chain chainer
	return scan(rows, entries.targets, func(e domain.Entry, _ error) error {
		into[walletOf(&e)] = history{digest: chain.add(into[walletOf(&e)].digest, &e), upTo: e.At}
		return nil
	})
}
