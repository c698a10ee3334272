package postgres

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/batches"
	"github.com/sendonce/sendonce/ports"
)

var batchRows = register(batches.Batches, "batches", byID("id, shard"),
	identifier("id", func(b *batches.Batch) *domain.ID { return &b.ID }),
	text("customer_id", func(b *batches.Batch) *domain.CustomerID { return &b.Customer }),
	instant("created_at", func(b *batches.Batch) *time.Time { return &b.CreatedAt }),
	column[batches.Batch]{
		name: "items", sqlType: "bytea", oid: pgtype.ByteaOID,
		target: func(b *batches.Batch) any { return (*packedItems)(&b.Items) },
		isZero: func(*batches.Batch) bool { return false },
		encode: func(buffer []byte, b *batches.Batch) []byte {
			packed, _ := binary.Append(nil, binary.BigEndian, b.Items) // It fails only for a type with no fixed size.
			return appendBytes(buffer, packed)
		},
	},
)

type packedItems []batches.Accepted

// ScanBytes implements [pgtype.BytesScanner].
func (p *packedItems) ScanBytes(stored []byte) error {
	*p = make(packedItems, len(stored)/binary.Size(batches.Accepted{}))
	_, err := binary.Decode(stored, binary.BigEndian, *p)
	return err
}

// Batch implements [ports.Reader].
func (s *Store) Batch(ctx context.Context, id domain.ID) (batches.Batch, error) {
	return findAnywhere(ctx, s, batchRows, batches.ErrNoBatch, `id = $2`, id)
}

// transfersOfBatch gives the ids as one parameter, and their shard. A batch that is missing has none.
func (s *Store) transfersOfBatch(ctx context.Context, id domain.ID) (array, shards, error) {
	batch, err := s.Batch(ctx, id)
	ids := identifier("id", func(item *batches.Accepted) *domain.ID { return &item.Transfer })
	return ids.array(batch.Items), s.shards.having(batch.Customer), ports.UnlessMissing(err)
}

// auditBatches finds an item whose transfer is missing or is not the batch's, and a transfer that its batch does not list.
// It takes the references of the lost payouts as $2.
const auditBatches = `SELECT format('batch %s and transfer %s disagree on whether the one has the other', coalesce(batch, batch_id), coalesce(transfer, t.id))
	FROM (SELECT id AS batch, customer_id AS owner, encode(substring(item FOR 16), 'hex')::uuid AS transfer, get_byte(item, 16) = 1 AS replayed
		FROM batches, generate_series(1, length(items), 17) AS at, substring(items FROM at FOR 17) AS item) i
	FULL JOIN transfers t ON t.id = transfer
	WHERE CASE WHEN batch IS NULL THEN batch_id IS NOT NULL
		WHEN t.id IS NULL THEN transfer <> ALL ($2::uuid[])
		ELSE owner IS DISTINCT FROM customer_id OR replayed = (batch IS NOT DISTINCT FROM batch_id) END`
