package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/records"
)

var (
	awaitCustomers = `SELECT FROM customers WHERE shard = $1 AND id = ANY ($2) ORDER BY id FOR NO KEY UPDATE`
	lockCustomers  = customers.selectAll + `WHERE shard = $1 AND id = ANY ($2) FOR NO KEY UPDATE SKIP LOCKED`
	findCustomers  = `SELECT id FROM customers WHERE shard = $1 AND id = ANY ($2)`
)

// await queues for the customers' locks.
func (u *unit) await(awaited []domain.CustomerID) {
	for one, ids := range byShard(u.shards, awaited, itself) {
		u.batch.Queue(awaitCustomers, one, customerIDs.array(ids))
	}
}

func (u *unit) takeNumber() {
	u.batch.Queue(`SELECT next_number()`).QueryRow(func(row pgx.Row) error { return row.Scan(&u.number) })
}

// flush sends the batch, and leaves the transaction open.
func (u *unit) flush(ctx context.Context, conn *pgx.Conn) error {
	batch := u.batch
	u.batch = &pgx.Batch{}
	return conn.SendBatch(ctx, batch).Close()
}

// load sends the batch with statements that lock the wanted customers who are free, and
// read all else that the snapshot wants. It sets those who are not free as busy.
func (u *unit) load(ctx context.Context, conn *pgx.Conn) error {
	s := u.snapshot
	// A lock brings its customer's record with it.
	var wanted []domain.CustomerID
	for _, owner := range s.WantedLocks() {
		wanted = append(wanted, domain.CustomerID(owner))
	}
	s.Want(customerReads(wanted))
	domain.Customers.Wanted(s)
	unlocked := make(map[domain.CustomerID]bool, len(wanted))
	for _, id := range wanted {
		unlocked[id] = true
	}
	locked := func(c domain.Customer) {
		domain.Customers.Load(s, c)
		delete(unlocked, c.ID)
	}
	for one, ids := range byShard(u.shards, wanted, itself) {
		if !slices.Contains(u.locking, one) {
			return fmt.Errorf("a unit of work wants a lock in shard %d, which is not among its own", one)
		}
		eachOrBroken(u.batch, customers.targets, locked, func(c domain.Customer, err error) {
			locked(c)
			spoil(s, domain.Customers)(c, err)
		}, lockCustomers, one, customerIDs.array(ids))
	}
	if len(wanted) > 0 {
		u.takeNumber()
	}
	// The rest is read in later statements than the lock: a statement's snapshot predates its locks.
	u.queueLoads()
	if err := u.flush(ctx, conn); err != nil || len(unlocked) == 0 {
		return err
	}
	// A customer who was skipped is busy, or does not exist.
	skipped := slices.DeleteFunc(wanted, func(id domain.CustomerID) bool { return !unlocked[id] })
	for one, ids := range byShard(u.shards, skipped, itself) {
		each(u.batch, scalar, s.SetBusy, findCustomers, one, customerIDs.array(ids))
	}
	return u.flush(ctx, conn)
}

func (u *unit) queueLoads() {
	for _, r := range registry {
		if r.load != nil {
			r.load(u)
		}
	}
}

func customerReads(ids []domain.CustomerID) records.Reads {
	reads := make(records.Reads, len(ids))
	for i, id := range ids {
		reads[i] = domain.Customers.Read(id)
	}
	return reads
}
