package batches

import (
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/records"
)

// Abandon is [domain.Abandon] for a key that may be a batch's. Its one claim closes the key to sends and to batches.
type Abandon struct {
	domain.Abandon
	// Kind is what the key was used for. It is empty if the caller did not say.
	Kind KeyKind
	// Checked is the restore for which [MaybeLostError.RuledOut] has held.
	Checked int
}

// KeyKind is what a key was used for.
type KeyKind string

// The kinds of key.
const (
	TransferKey KeyKind = "transfer"
	BatchKey    KeyKind = "batch"
)

// MaybeLostError stops the abandon of a key that has made nothing, and could be that of a batch which a restore lost.
// Providers know only a batch's items, so they cannot be asked about the key.
type MaybeLostError struct {
	Restore domain.Restore
	Kind    KeyKind
}

func (*MaybeLostError) Error() string { return "a restore may have lost this key's batch" }

// Traces are the signs that a customer's batch could be lost.
type Traces struct {
	// AnyBatch says that the installation has accepted a batch, for any customer.
	AnyBatch bool
	// Listed says that each provider's listing has been read at least once since the restore.
	Listed bool
	// Unclaimed says that a lost payout could be the customer's, and that no request under its key has made or found it.
	Unclaimed bool
}

// RuledOut reports whether no lost batch can have paid anything under the key.
// Where neither the caller nor the copy knows of any batch, one reading of the listings is enough.
// Otherwise a team that never sends batches could abandon nothing for a long time after each failover.
func (e *MaybeLostError) RuledOut(t Traces) bool {
	return !t.Unclaimed && (e.Restore.Accounted || t.Listed && e.Kind == "" && !t.AnyBatch)
}

// Abandonment is what a key had made when it was abandoned: a transfer, a batch, both or neither.
type Abandonment struct {
	Transfer *domain.Transfer
	Batch    *Batch
}

// Reads implements [domain.Reader].
func (a Abandon) Reads(r domain.Request) records.Reads {
	return append(a.Abandon.Reads(r), Batches.Read(r.Ref(ID(r.KeyID))))
}

// Decide implements [domain.Command].
func (a Abandon) Decide(d *domain.Draft) (Abandonment, error) {
	transfer, err := a.Abandon.Decide(d)
	made := Abandonment{Transfer: transfer, Batch: madeByKey(d)}
	if made == (Abandonment{}) && a.Kind != TransferKey && a.Checked != d.Restore.Serial {
		return made, &MaybeLostError{Restore: d.Restore, Kind: a.Kind}
	}
	return made, err
}

// Recall implements [domain.Recaller].
func (a Abandon) Recall(d *domain.Draft) Abandonment {
	return Abandonment{Transfer: a.Abandon.Recall(d), Batch: madeByKey(d)}
}

func madeByKey(d *domain.Draft) *Batch {
	if batch, accepted := Batches.Get(d, d.Ref(ID(d.KeyID))); accepted {
		return &batch
	}
	return nil
}
