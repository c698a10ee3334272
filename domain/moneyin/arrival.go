package moneyin

import (
	"cmp"
	"strconv"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/records"
)

// Arrive credits a provider's deposit once, and takes back whatever part of it has gone back.
// Its request is that of the account's owner, or the [domain.House]'s.
type Arrive struct {
	Provider domain.ProviderName
	Arrival  domain.Arrival
	// ByHand is of the wallet that got the deposit. It is needed only if some of a booked deposit has gone back.
	ByHand ByHand
}

// ID is the id of the deposit.
func (a Arrive) ID() domain.ID {
	return domain.NameID("arrival", string(a.Provider), a.Arrival.TransactionID)
}

// Reads implements [domain.Reader].
func (a Arrive) Reads(r domain.Request) records.Reads {
	return records.Reads{
		domain.Bookings.Read(a.ID()), MissedDeposits.Read(a.ID()), Deposits.Read(r.Ref(a.ID())),
		domain.Wallets.Read(domain.WalletRef{Customer: r.Customer, Currency: a.Arrival.Amount.Currency}),
	}
}

// Decide books the deposit even if its reversal is heard of first, so that its own news then changes nothing.
func (a Arrive) Decide(d *domain.Draft) (struct{}, error) {
	if err := a.validate(); err != nil {
		return struct{}{}, err
	}
	_, booked := credited(d, a.ID())
	if missed, isMissed := MissedDeposits.Get(d, a.ID()); isMissed && !booked {
		missed.noteReturn(d, a.ReturnedMinor())
	} else {
		a.book(d, d.Customer)
	}
	return struct{}{}, nil
}

func (a Arrive) validate() error {
	return cmp.Or(a.Arrival.Amount.Validate(), domain.ValidateName("transaction id", a.Arrival.TransactionID))
}

// ReturnedMinor is how much of the deposit has gone back so far.
func (a Arrive) ReturnedMinor() int64 {
	if a.Arrival.Reversed {
		return a.Arrival.Amount.Minor
	}
	return a.Arrival.ReturnedMinor
}

func (a Arrive) book(d *domain.Draft, customer domain.CustomerID) {
	arrival := a.Arrival
	deposit := Deposit{
		ID: a.ID(), Customer: customer, Provider: a.Provider, Amount: arrival.Amount, Reference: arrival.TransactionID,
		Payer: masked(arrival.Payer), Memo: domain.Storable(arrival.Memo),
	}
	booking, _ := d.Register(deposit.entry(), a.Provider)
	deposit.Customer, deposit.Amount = booking.Customer, booking.Amount
	stored, found := credited(d, deposit.ID)
	if !found {
		stored = deposit.record(d, d.Book(deposit.entry(), a.Provider))
	}
	a.takeBack(d, stored)
}

// credited finds a provider's deposit. Its booking says whose it is, and only the deposit itself says that it
// was credited: on a cluster they are on two servers, and a failover can lose either one alone.
func credited(d *domain.Draft, id domain.ID) (Deposit, bool) {
	ref := d.Ref(id)
	if booking, known := domain.Bookings.Get(d, id); known {
		ref.Customer = booking.Customer
	}
	return Deposits.Get(d, ref)
}

// takeBack books what has gone back, or opens a case if the wallet may not owe it.
func (a Arrive) takeBack(d *domain.Draft, deposit Deposit) {
	total := domain.Money{Minor: min(a.ReturnedMinor(), a.Arrival.Amount.Minor), Currency: a.Arrival.Amount.Currency}
	var objection string
	switch {
	case total.Minor <= deposit.ReturnedMinor:
		return
	case deposit.Amount != a.Arrival.Amount:
		objection = "it was booked as " + deposit.Amount.String()
	case a.ByHand.did(undoing{
		provider: a.Provider, ids: []string{deposit.ID.String(), deposit.Reference}, madeAt: deposit.CreatedAt, minor: deposit.ReturnedMinor - total.Minor,
	}):
		objection = resemblesADebit
	default:
		TakeBack(d, deposit, total.Minor)
		d.SettleCase(a.withheldCase(deposit), "it was taken back")
		return
	}
	d.OpenCase(domain.Case{
		Kind: domain.ProviderConcern, Customer: deposit.Customer, Provider: a.Provider, Subject: deposit.ID, Amount: total,
		Detail: notTakenBack(total, "deposit "+deposit.Reference, objection),
	}, a.withheld()...)
}

// withheld tells the case of one total that was not taken back from those of the deposit's other totals.
func (a Arrive) withheld() []string {
	return []string{a.ID().String(), "not taken back", strconv.FormatInt(a.ReturnedMinor(), 10)}
}

func (a Arrive) withheldCase(deposit Deposit) domain.Ref {
	return domain.Ref{Customer: deposit.Customer, ID: domain.CaseID(domain.ProviderConcern, a.withheld()...)}
}

func masked(payer domain.Counterparty) domain.Counterparty {
	payer.Name, payer.Bank = domain.Storable(payer.Name), domain.Storable(payer.Bank)
	if payer.Account != "" {
		payer.Account = domain.MaskAccount(domain.Storable(payer.Account))
	}
	return payer
}
