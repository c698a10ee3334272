package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/closure"
	"github.com/sendonce/sendonce/domain/corrections"
	"github.com/sendonce/sendonce/domain/moneyin"
	"github.com/sendonce/sendonce/ports"
)

var correctionRows = register(corrections.Corrections, "corrections", by("id", identifier("id", func(id *domain.ID) *domain.ID { return id })),
	identifier("id", func(c *corrections.Correction) *domain.ID { return &c.ID }),
	text("kind", func(c *corrections.Correction) *corrections.Kind { return &c.Kind }),
	text("status", func(c *corrections.Correction) *corrections.Status { return &c.Status }),
	text("customer_id", func(c *corrections.Correction) *domain.CustomerID { return &c.Customer }),
	identifier("deposit_id", func(c *corrections.Correction) *domain.ID { return &c.Deposit }),
	integer("amount", func(c *corrections.Correction) *int64 { return &c.Amount.Minor }),
	text("currency", func(c *corrections.Correction) *domain.Currency { return &c.Amount.Currency }),
	text("account", func(c *corrections.Correction) *domain.Account { return &c.Account }),
	identifier("transfer_id", func(c *corrections.Correction) *domain.ID { return &c.Transfer }),
	integer("transfer_version", func(c *corrections.Correction) *int { return &c.TransferVersion }),
	text("outcome", func(c *corrections.Correction) *domain.Status { return &c.Outcome }),
	boolean("unconfirmed", func(c *corrections.Correction) *bool { return &c.Unconfirmed }),
	text("proposed_by", func(c *corrections.Correction) *domain.Actor { return &c.Proposal.Actor }),
	personal(text("proposed_why", func(c *corrections.Correction) *string { return &c.Proposal.Reason })),
	instant("proposed_at", func(c *corrections.Correction) *time.Time { return &c.Proposal.At }),
	text("decided_by", func(c *corrections.Correction) *domain.Actor { return &c.Decision.Actor }),
	personal(text("decided_why", func(c *corrections.Correction) *string { return &c.Decision.Reason })),
	instant("decided_at", func(c *corrections.Correction) *time.Time { return &c.Decision.At }),
)

var _ = register(moneyin.Unassignments, "unassignments", byWallet,
	text("customer_id", func(u *moneyin.Unassignment) *domain.CustomerID { return &u.Customer }),
	text("currency", func(u *moneyin.Unassignment) *domain.Currency { return &u.Currency }),
	instant("at", func(u *moneyin.Unassignment) *time.Time { return &u.At }),
)

var (
	_ = registerQuery(closure.FundedWallets, wallets, `(available <> 0 OR pending <> 0) ORDER BY currency`)
	_ = registerQuery(closure.OpenCollections, transfers,
		`kind = 'collection' AND status IN ('pending', 'sending', 'submitted') ORDER BY created_at`)
)

// Correction implements [ports.CorrectionReader].
func (s *Store) Correction(ctx context.Context, id domain.ID) (corrections.Correction, error) {
	return find(ctx, s, correctionRows, corrections.ErrNoCorrection, `WHERE id = $1`, uuidOf(id))
}

// Corrections implements [ports.CorrectionReader].
func (s *Store) Corrections(ctx context.Context, status corrections.Status, page ports.PageRequest) (ports.Page[corrections.Correction], error) {
	return pagedByTime(ctx, s, page, correctionRows, func(c corrections.Correction) (time.Time, domain.ID) { return c.Proposal.At, c.ID },
		correctionRows.selectAll+`WHERE @status IN (status, '') AND (proposed_at, id) < (@at, @id) ORDER BY proposed_at DESC, id DESC LIMIT @limit`,
		pgx.NamedArgs{"status": status})
}

// DepositOwner implements [ports.CorrectionReader].
func (s *Store) DepositOwner(ctx context.Context, id domain.ID) (domain.CustomerID, error) {
	deposit, err := s.Deposit(ctx, id)
	return deposit.Customer, err
}
