package domain

// Changes are stored together or not at all. Where one thing appears twice, the later is the newer.
type Changes struct {
	Claims       []Claim
	Customers    []Customer
	Wallets      []Wallet
	Recipients   []Recipient
	NewTransfers []Transfer
	Transfers    []Transfer
	Instruments  []Instrument
	Holds        []CardHold
	// NewCases are dropped where a case with that id exists, so a problem is raised once.
	NewCases []Case
	// Resolutions close cases that are still open.
	Resolutions []Resolution
	Pauses      []Pause
	Entries     []Entry
	Tasks       []Task
	Events      []Event
	Notes       []Note
}

// Append adds later changes to c.
func (c *Changes) Append(later *Changes) {
	c.Claims = append(c.Claims, later.Claims...)
	c.Customers = append(c.Customers, later.Customers...)
	c.Wallets = append(c.Wallets, later.Wallets...)
	c.Recipients = append(c.Recipients, later.Recipients...)
	c.NewTransfers = append(c.NewTransfers, later.NewTransfers...)
	c.Transfers = append(c.Transfers, later.Transfers...)
	c.Instruments = append(c.Instruments, later.Instruments...)
	c.Holds = append(c.Holds, later.Holds...)
	c.NewCases = append(c.NewCases, later.NewCases...)
	c.Resolutions = append(c.Resolutions, later.Resolutions...)
	c.Pauses = append(c.Pauses, later.Pauses...)
	c.Entries = append(c.Entries, later.Entries...)
	c.Tasks = append(c.Tasks, later.Tasks...)
	c.Events = append(c.Events, later.Events...)
	c.Notes = append(c.Notes, later.Notes...)
}

// Apply makes the snapshot what it would be if it were loaded after the changes.
func (s *Snapshot) Apply(c *Changes) {
	for _, claim := range c.Claims {
		s.Claims[claim.ClaimRef] = claim
	}
	for _, customer := range c.Customers {
		s.Customers[customer.ID] = customer
	}
	for _, wallet := range c.Wallets {
		s.Wallets[wallet.WalletRef] = wallet
	}
	for _, recipient := range c.Recipients {
		s.Recipients[recipient.RecipientRef] = recipient
	}
	for _, transfer := range c.NewTransfers {
		s.Transfers[transfer.ID] = transfer
	}
	for _, transfer := range c.Transfers {
		s.Transfers[transfer.ID] = transfer
	}
	for _, instrument := range c.Instruments {
		s.Instruments[instrument.ID] = instrument
	}
	for _, hold := range c.Holds {
		s.Holds[hold.ID] = hold
	}
	for _, entry := range c.Entries {
		if entry.Kind != EntrySend {
			s.Bookings[entry.Subject] = entry
		}
	}
	for _, opened := range c.NewCases {
		if _, exists := s.Cases[opened.ID]; !exists {
			s.Cases[opened.ID] = opened
		}
	}
	for _, resolution := range c.Resolutions {
		if open, loaded := s.Cases[resolution.Case]; loaded && open.Open() {
			open.Resolution = resolution
			s.Cases[open.ID] = open
		}
	}
}
