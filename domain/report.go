package domain

import "cmp"

// applyReport takes in what a provider says of a reference. Reports come twice,
// early and out of order, so each either moves the transfer forward, is old
// news, or contradicts the books and moves nothing.
func (d *Draft) applyReport(t *Transfer, r PayoutReport) {
	if r.Concern != "" {
		d.openCaseOn(*t, ProviderConcern, storable(r.Concern), r.Concern)
	}
	if r.State != PayoutAccepted && r.State != PayoutPaid && r.State != PayoutFailed && r.State != PayoutReturned {
		return
	}
	t.ProviderRef = cmp.Or(t.ProviderRef, storable(r.ProviderRef))
	switch {
	case r.differsFrom(*t):
		d.openCaseOn(*t, AmountDiffers, storable("the provider reports "+r.Amount.String()+" as "+string(r.State)), r.Amount.String())
		if t.unsent() && (r.State == PayoutAccepted || r.State == PayoutPaid) {
			d.submit(t)
		}
	case contradicts(r.State, t.Status):
		d.openCaseOn(*t, Contradiction, "the provider reports "+string(r.State)+", but the transfer is "+string(t.Status), string(r.State))
	case r.State == PayoutReturned && !t.Status.Refunded():
		d.undo(t, Returned)
	case t.Status.Final():
	case r.State == PayoutPaid:
		d.pay(t)
	case r.State == PayoutFailed:
		d.undo(t, Failed)
	default:
		d.submit(t)
	}
}

// submit records that the provider has the transfer. After a restore, that can be news
// of one that we hold as unsent, and a held transfer has no task left to poll it.
func (d *Draft) submit(t *Transfer) {
	if t.Status == Held {
		d.enqueue(t.task(d.Now))
	}
	d.become(t, Submitted)
}

func (r PayoutReport) differsFrom(t Transfer) bool { return !r.Amount.IsZero() && r.Amount != t.Amount }

func contradicts(report PayoutState, status Status) bool {
	switch status {
	case Paid:
		return report == PayoutFailed
	case Failed:
		return report == PayoutPaid
	case Cancelled:
		return report == PayoutPaid || report == PayoutAccepted
	default:
		return false
	}
}

func (r PayoutReport) summary() string {
	if r.Reason == "" {
		return storable(string(r.State))
	}
	return storable(string(r.State) + " (" + r.Reason + ")")
}
