package sandbox

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/sendonce/sendonce/domain"
)

// CheckInstrument allows virtual accounts and mandates.
func (*Provider) CheckInstrument(i domain.Instrument) error {
	if i.Kind != domain.VirtualAccount && i.Kind != domain.Mandate {
		return domain.Invalid("kind", "must be virtual_account or mandate at the sandbox")
	}
	return nil
}

// OpenInstrument opens a virtual account at once, and leaves a mandate pending until it is looked up.
func (s *Provider) OpenInstrument(ctx context.Context, i domain.Instrument) (domain.InstrumentReport, error) {
	if i.Kind == domain.Mandate {
		return domain.InstrumentReport{Kind: i.Kind, Status: domain.InstrumentPending, Handle: i.ID.String()}, nil
	}
	return s.LookupInstrument(ctx, i)
}

// LookupInstrument reports any instrument as active, under a name derived from its id.
func (*Provider) LookupInstrument(_ context.Context, i domain.Instrument) (domain.InstrumentReport, error) {
	report := domain.InstrumentReport{Kind: i.Kind, Status: domain.InstrumentActive, ExternalID: "mandate_" + i.ID.String()}
	if i.Kind == domain.VirtualAccount {
		report.ExternalID = fmt.Sprintf("%020d", binary.BigEndian.Uint64(i.ID[:]))
		report.Details = map[string]string{"bankName": "Sandbox Bank"}
	}
	return report, nil
}
