package restore

import "github.com/sendonce/sendonce/domain"

// Stray is a provider's webhook about a payout that has no transfer. After a restore that is a lost
// payout, which has one case whoever sees it first. Its request is the [domain.House]'s.
type Stray struct{ Found }

// Decide reports whether a lost payout's case says all that the provider did.
func (s Stray) Decide(d *domain.Draft) (explained bool, err error) {
	if lost, known := d.LostPayout(s.Reference); known {
		return lost.Provider == s.Provider && lost.State == s.Report.State && s.Report.ReturnedMinor == 0, nil
	}
	// Webhooks come in any order, so one that says anything but paid may be out of date.
	if d.Restore.Serial == 0 || d.Restore.Accounted || s.Report.State != domain.PayoutPaid {
		return false, nil
	}
	return s.Found.Decide(d)
}
