package postgres

import (
	"encoding/binary"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sendonce/sendonce/domain"
)

// places says where each loaded wallet's row is. Under its customer's lock a row stays put, so it is
// updated there: that skips the index, and unlike a join on the key it leaves the planner no choice.
type places map[domain.WalletRef]pgtype.TID

var (
	// balances is a wallet without its key.
	balances    = newTable("wallets", wallets.columns[2:]...)
	loadWallets = `SELECT ` + wallets.names + `, ctid FROM wallets WHERE customer_id = ANY($1)`

	// If somebody moved a row without the lock, the division raises.
	updateWallets = `WITH updated AS (
			UPDATE wallets SET (` + balances.names + `) = (` + qualified("new", balances.names) + `)
			FROM (` + balances.unnest + `, unnest($8::tid[]) AS place) AS new WHERE ctid = place RETURNING true)
		SELECT 1 / (count(*) = cardinality($8))::int FROM updated`
)

func (p places) queueLoad(batch *pgx.Batch, s *domain.Snapshot, customers []string) {
	var place pgtype.TID
	each(batch, func(w *domain.Wallet) []any { return append(wallets.targets(w), &place) },
		func(w domain.Wallet) { s.Wallets[w.WalletRef], p[w.WalletRef] = w, place }, loadWallets, customers)
}

func (p places) queueWrite(batch *pgx.Batch, changed []domain.Wallet) {
	changed = newest(changed, func(w *domain.Wallet) domain.WalletRef { return w.WalletRef })
	var opened []domain.Wallet
	existing := changed[:0]
	for _, w := range changed {
		if p[w.WalletRef].Valid {
			existing = append(existing, w)
		} else {
			opened = append(opened, w)
		}
	}
	wallets.write(batch, wallets.insertAll, opened)
	if len(existing) > 0 {
		batch.Queue(updateWallets, append(balances.arrays(existing), array{pgtype.TIDOID, len(existing), func(buffer []byte, i int) []byte {
			place := p[existing[i].WalletRef]
			buffer = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(buffer, 6), place.BlockNumber)
			return binary.BigEndian.AppendUint16(buffer, place.OffsetNumber)
		}})...)
	}
}
