package domain

import "time"

// Status is where a transfer stands.
type Status string

// The statuses of a transfer.
const (
	// Pending is accepted, and no provider can be acting on it.
	Pending Status = "pending"
	// Held waits for a compliance decision.
	Held Status = "held"
	// Sending means that a call may have reached the provider, and its outcome is unknown.
	Sending Status = "sending"
	// Submitted means that the provider has it.
	Submitted Status = "submitted"
	Paid      Status = "paid"
	Failed    Status = "failed"
	Returned  Status = "returned"
	Cancelled Status = "cancelled"
)

// Statuses lists every status.
func Statuses() []Status {
	return []Status{Pending, Held, Sending, Submitted, Paid, Failed, Returned, Cancelled}
}

// Refunded reports whether the sender has the money back.
func (s Status) Refunded() bool { return s == Failed || s == Returned || s == Cancelled }

// Final reports whether nothing more is awaited. Only paid can still change, to returned.
func (s Status) Final() bool { return s == Paid || s.Refunded() }

// TransferKind says which way a transfer goes.
type TransferKind string

// The kinds of transfer.
const (
	BankPayout     TransferKind = "payout"
	WalletTransfer TransferKind = "wallet"
	// Collection pulls money in under a mandate. It lives as a payout does, and moves nothing until paid.
	Collection TransferKind = "collection"
)

// Transfer is money on its way.
type Transfer struct {
	ID       ID
	Customer CustomerID
	Kind     TransferKind
	// Recipient is the mandate's id on a collection.
	Recipient RecipientID
	// Payee is set between wallets.
	Payee    CustomerID
	Amount   Money
	FeeMinor int64
	Memo     string
	// Provider is fixed at acceptance, since another provider would not know the reference.
	Provider    ProviderName
	ProviderRef string
	Status      Status
	// Version rises with each change of status.
	Version     int
	Key         Key
	Fingerprint Fingerprint
	Actor       Actor
	Checks      Checks
	// CreatedAt is also the time of the entry that debited the wallet.
	CreatedAt time.Time
	Delivery
}

func (t Transfer) total() int64 { return t.Amount.Minor + t.FeeMinor }

// unsent reports whether, for all we know, no provider can be acting on the transfer.
func (t Transfer) unsent() bool { return t.Status == Pending || t.Status == Held }

func (t Transfer) entry(kind EntryKind, debit, credit Account, minor int64) Entry {
	return Entry{
		Customer: t.Customer, Subject: t.ID, Kind: kind, Debit: debit, Credit: credit,
		Amount: Money{Minor: minor, Currency: t.Amount.Currency},
	}
}

// transfer finds a transfer of the given customer.
func (d *Draft) transfer(customer CustomerID, id ID) (Transfer, error) {
	t, found := d.Transfers[id]
	if !found || t.Customer != customer {
		return Transfer{}, ErrNoTransfer
	}
	return t, nil
}

// save is called once for a transfer, after all that the command does to it.
func (d *Draft) save(t Transfer) {
	switch stored, exists := d.Transfers[t.ID]; {
	case !exists:
		d.changes.NewTransfers = append(d.changes.NewTransfers, t)
	case stored != t:
		d.changes.Transfers = append(d.changes.Transfers, t)
	}
}

// become is the only way that a status changes, so each change has its version and its event.
func (d *Draft) become(t *Transfer, status Status) {
	if t.Status == status {
		return
	}
	t.Status = status
	t.Version++
	topic := "transfer."
	if t.Kind == Collection {
		topic = "collection."
	}
	d.emit(Event{Type: EventType(topic + string(status)), Customer: t.Customer, Subject: t.ID, Version: t.Version, Amount: t.Amount})
	if status.Final() && t.Overdue {
		d.resolve(caseID(UnknownOutcome, t.ID.String()), Settled, "the transfer became "+string(status))
	}
}

// start sets an admitted transfer going: to the other wallet at once, or to the outbox.
func (d *Draft) start(t *Transfer, due time.Time) {
	if t.Kind == WalletTransfer {
		d.pay(t)
		return
	}
	d.become(t, Pending)
	d.enqueue(t.task(due))
}

func (t Transfer) task(due time.Time) Task {
	return Task{
		Queue: Queue(t.Provider), Kind: TaskKind(t.Kind), Due: due,
		Customer: t.Customer, Subject: t.ID, Ref: string(t.Recipient),
	}
}

// pay books a transfer as done.
func (d *Draft) pay(t *Transfer) {
	switch t.Kind {
	case BankPayout:
		d.post(t.entry(EntryPayment, InFlightAccount, t.Provider.Account(), t.Amount.Minor))
	case Collection:
		d.book(t.entry(EntryReceipt, t.Provider.Account(), WalletAccount, t.Amount.Minor), t.Provider)
	case WalletTransfer:
		// An entry belongs to one wallet, so the two sides meet in an account that nets to nothing.
		const clearing Account = "clearing"
		d.post(t.entry(EntryPayment, InFlightAccount, clearing, t.Amount.Minor))
		receipt := t.entry(EntryReceipt, clearing, WalletAccount, t.Amount.Minor)
		receipt.Customer, receipt.Reference = t.Payee, string(t.Customer)
		d.deposit(receipt, "")
	}
	d.post(t.entry(EntryFee, InFlightAccount, RevenueAccount, t.FeeMinor))
	d.become(t, Paid)
}

// undo ends a transfer that is not yet refunded with its money back where it began.
func (d *Draft) undo(t *Transfer, status Status) {
	switch {
	case t.Kind == Collection && t.Status == Paid:
		d.book(t.entry(EntryReturn, WalletAccount, t.Provider.Account(), t.Amount.Minor), t.Provider)
	case t.Kind == Collection:
	case t.Status == Paid:
		d.post(t.entry(EntryReturn, t.Provider.Account(), InFlightAccount, t.Amount.Minor))
		d.post(t.entry(EntryFeeReturn, RevenueAccount, InFlightAccount, t.FeeMinor))
		fallthrough
	default:
		d.book(t.entry(EntryRefund, InFlightAccount, WalletAccount, t.total()), t.Provider)
		d.countUsage(*t, -1)
	}
	d.become(t, status)
}
