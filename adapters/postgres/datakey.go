package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/seal"
)

// Sealing is how a store protects its rows. The zero value has no data key.
type Sealing struct {
	Keys *seal.Keys
	// SealedOnly refuses every row that has no seal, whatever the database says of itself.
	SealedOnly bool
}

// DataKeyError is a reason not to open a database with the data keys that were given.
type DataKeyError string

func (e DataKeyError) Error() string { return string(e) }

// How much of the database is sealed. The installation's row has one of these, sealed too, so that nobody without a key can change it.
const (
	partlySealed = "some rows"
	whollySealed = "every row"
)

// unlock checks the data keys against the database, and gives a database that has had none its first.
func (s *Store) unlock(ctx context.Context, sealedOnly bool) error {
	var state []byte
	var inUse [][]byte
	var hasData, hasSeals bool
	up, unsure := s.reachable()
	batch := s.newBatch(freshPlans)
	batch.Queue(`SELECT seal, ARRAY (SELECT id FROM data_keys), $1 AND EXISTS (SELECT FROM api_keys) OR $2 FROM installation`, sealedOnly, unsure != nil).
		QueryRow(func(row pgx.Row) error { return row.Scan(&state, &inUse, &hasData) })
	each(batch, scalar, func(string) { hasData = true }, `SELECT id FROM customers WHERE shard = ANY ($1) AND id > '' ORDER BY id LIMIT 1`, up)
	each(batch, scalar, func(sealed bool) { hasSeals = sealed }, `SELECT seal IS NOT NULL FROM customers WHERE shard = ANY ($1) AND id = ''`, up)
	err := s.send(ctx, batch)
	keys := s.vault.keys
	switch {
	case err != nil:
		return err
	case keys == nil && (state != nil || hasSeals || sealedOnly):
		return DataKeyError("this database is sealed: set it to the key, or the keys, that it was sealed with")
	case keys == nil:
		return nil
	case state == nil && (hasSeals || len(inUse) > 0):
		return DataKeyError("this database has sealed rows, and its record of that is gone: restore the `installation` table from a backup")
	case state == nil && sealedOnly && hasData:
		return errNotAllSealed
	}
	for _, id := range inUse {
		if len(id) != seal.IDSize || !keys.Has(seal.ID(id)) {
			return DataKeyError(fmt.Sprintf("rows are sealed under the key with the id %x, which it lacks: add that key to the list; "+
				"a key can be left out once `sendonce seal` has run with another one first", id))
		}
	}
	extent := []byte(partlySealed)
	if state != nil {
		if extent, err = keys.Open(state, s.installation[:]); err != nil {
			return DataKeyError("the installation's record cannot be used: " + err.Error())
		}
	}
	if err := s.recordKey(ctx, `WHERE seal IS NULL`, partlySealed); err != nil {
		return err
	}
	switch {
	case string(extent) == whollySealed:
		s.vault.sealedOnly.Store(true)
	case !hasData:
		// A database that begins with a key never trusts a row that has no seal.
		return s.Seal(ctx, func(string, int, error) {})
	case sealedOnly:
		return errNotAllSealed
	}
	return nil
}

const errNotAllSealed = DataKeyError("some rows of this database have no seal: run `sendonce seal` before you set SENDONCE_SEALED_ONLY")

// recordKey notes that the current key is in use, and records how much is sealed if the condition holds.
func (s *Store) recordKey(ctx context.Context, where, extent string) error {
	current := s.vault.keys.Current()
	batch := s.newBatch(cachedPlans)
	batch.Queue(`INSERT INTO data_keys VALUES ($1) ON CONFLICT DO NOTHING`, current[:])
	batch.Queue(`UPDATE installation SET seal = $1 `+where, s.vault.keys.Seal(nil, []byte(extent), s.installation[:]))
	return s.send(ctx, batch)
}

// PartlySealed reports whether the store has a data key and still trusts rows that have no seal.
func (s *Store) PartlySealed() bool { return s.vault.keys != nil && !s.vault.sealedOnly.Load() }

// Seal puts every row under the current key, while the service runs. It can be stopped and run again. It tells
// report of each chunk of rows, and of each row that it cannot open. If there are none of those, no other key is needed afterwards.
func (s *Store) Seal(ctx context.Context, report func(table string, rows int, unopened error)) error {
	if s.vault.keys == nil {
		return DataKeyError("set it to the key to seal with, as from: openssl rand -base64 32")
	}
	current := s.vault.keys.Current()
	if err := s.checkNoOtherKeySeals(ctx, current); err != nil {
		return err
	}
	if err := s.sealWallets(ctx, report); err != nil {
		return err
	}
	// An instance that still seals with another key, or with none, would leave rows behind. So a pass must find nothing to do.
	for range 3 {
		var sealed, unopened int
		for _, t := range sealedTables {
			err := t.reseal(ctx, s, current, func(rows int, problem error) {
				if sealed += rows; problem != nil {
					unopened++
				}
				report(t.tableName(), rows, problem)
			})
			if err != nil {
				return err
			}
		}
		switch {
		case unopened > 0:
			return fmt.Errorf("%d rows could not be opened, and were left as they are", unopened)
		case sealed == 0:
			return s.finishSealing(ctx, current)
		}
	}
	return errOtherKeySeals
}

var errOtherKeySeals = errors.New("an instance still writes without the first key: restart every instance with it first in the list, and run this again")

// queueKeyTick shows that an instance which seals with the current key is running.
func (s *Store) queueKeyTick(batch *pgx.Batch) {
	if s.vault.keys != nil {
		current := s.vault.keys.Current()
		batch.Queue(`INSERT INTO data_keys VALUES ($1, 1) ON CONFLICT (id) DO UPDATE SET ticks = data_keys.ticks + 1`, current[:])
	}
}

// checkNoOtherKeySeals fails if a running instance seals with another key, even if it is idle.
// Its next rows would be lost once that key had been thrown away.
func (s *Store) checkNoOtherKeySeals(ctx context.Context, current seal.ID) error {
	other, err := stillTicks(ctx, s.pool, `SELECT coalesce(sum(ticks), 0)::bigint FROM data_keys WHERE id <> $1`, current[:])
	if other {
		return errOtherKeySeals
	}
	return err
}

func (s *Store) finishSealing(ctx context.Context, current seal.ID) error {
	if err := s.recordKey(ctx, ``, whollySealed); err != nil {
		return err
	}
	s.vault.sealedOnly.Store(true)
	batch := s.newBatch(cachedPlans)
	batch.Queue(`DELETE FROM data_keys WHERE id <> $1`, current[:])
	return s.send(ctx, batch)
}

// sealWallets gives each wallet from before the data key the digest of its entries.
func (s *Store) sealWallets(ctx context.Context, report func(string, int, error)) error {
	const lacking = `WHERE entries_digest IS NULL`
	histories := map[domain.WalletRef]history{}
	err := inSnapshot(ctx, s, func(tx pgx.Tx) error {
		return readHistories(ctx, tx, histories, `WHERE (shard, customer_id, currency) IN (SELECT shard, customer_id, currency FROM wallets `+lacking+`)`)
	})
	if err != nil {
		return err
	}
	return rewriting[domain.Wallet]{
		table: wallets, where: lacking, report: func(rows int, unopened error) { report(wallets.name, rows, unopened) },
		change: func(ctx context.Context, conn *pgx.Conn, w *domain.Wallet) (err error) {
			if read := histories[w.WalletRef].upTo; !read.Equal(w.LastEntryAt) {
				err = readHistories(ctx, conn, histories, `WHERE shard = $1 AND customer_id = $2 AND currency = $3 AND at > $4`,
					s.shards.of(w.Customer), w.Customer, w.Currency, read)
			}
			w.Digest = histories[w.WalletRef].digest
			return err
		},
	}.run(ctx, s)
}

// sealedTable is a table with seals, whatever its type of row.
type sealedTable interface {
	tableName() string
	reseal(ctx context.Context, s *Store, current seal.ID, report func(rows int, unopened error)) error
	// checkSeals reports each row that cannot be opened.
	checkSeals(ctx context.Context, tx pgx.Tx, report func(problem string)) error
	// eraseOwned erases the rows of a customer.
	eraseOwned(ctx context.Context, s *Store, customer domain.CustomerID) error
}

// sealedTables is filled while the package is initialized.
var sealedTables []sealedTable

func (t *table[T]) tableName() string { return t.relation }

func (t *table[T]) reseal(ctx context.Context, s *Store, current seal.ID, report func(int, error)) error {
	where := fmt.Sprintf(`WHERE substring(seal FOR %d) IS DISTINCT FROM $1`, seal.IDSize)
	return rewriting[T]{table: t, where: where, args: []any{current[:]}, report: report}.run(ctx, s)
}

func (t *table[T]) checkSeals(ctx context.Context, tx pgx.Tx, report func(string)) error {
	rows, _ := tx.Query(ctx, t.selectAll)
	return scan(rows, t.targets, func(_ T, unopened error) error {
		if unopened != nil {
			report(unopened.Error())
		}
		return nil
	})
}

// verifySeals reports each row that fails its seal, and each wallet whose entries are not those that were posted to it.
func (s *Store) verifySeals(ctx context.Context, tx pgx.Tx, report func(problem string)) error {
	if s.vault.keys == nil {
		return nil
	}
	for _, t := range sealedTables {
		if err := t.checkSeals(ctx, tx, report); err != nil {
			return err
		}
	}
	for _, one := range s.shards {
		if err := s.verifyHistories(ctx, tx, one, report); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) verifyHistories(ctx context.Context, tx pgx.Tx, one shard, report func(problem string)) error {
	histories := map[domain.WalletRef]history{}
	if err := readHistories(ctx, tx, histories, `WHERE shard = $1`, one); err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, wallets.selectAll+`WHERE shard = $1`, one)
	return scan(rows, wallets.targets, func(w domain.Wallet, _ error) error {
		if histories[w.WalletRef].digest != w.Digest && (!w.Digest.IsZero() || !s.PartlySealed()) {
			report(fmt.Sprintf("the entries of wallet '%s' %s are not those that were posted to it", w.Customer, w.Currency))
		}
		return nil
	})
}
