package postgres

import (
	"time"

	"github.com/sendonce/sendonce/domain"
)

var transfers = register(domain.Transfers, "transfers", byID("id, shard"),
	identifier("id", func(t *domain.Transfer) *domain.ID { return &t.ID }),
	text("customer_id", func(t *domain.Transfer) *domain.CustomerID { return &t.Customer }),
	text("kind", func(t *domain.Transfer) *domain.TransferKind { return &t.Kind }),
	text("recipient_id", func(t *domain.Transfer) *domain.RecipientID { return &t.Recipient }),
	text("payee_id", func(t *domain.Transfer) *domain.CustomerID { return &t.Payee }),
	integer("amount", func(t *domain.Transfer) *int64 { return &t.Amount.Minor }),
	text("currency", func(t *domain.Transfer) *domain.Currency { return &t.Amount.Currency }),
	integer("fee", func(t *domain.Transfer) *int64 { return &t.FeeMinor }),
	sparseInteger("payout_amount", func(t *domain.Transfer) *int64 { return &t.Converted.Minor }),
	text("payout_currency", func(t *domain.Transfer) *domain.Currency { return &t.Converted.Currency }),
	personal(text("memo", func(t *domain.Transfer) *string { return &t.Memo })),
	personal(text("metadata", func(t *domain.Transfer) *domain.Metadata { return &t.Metadata })),
	text("status", func(t *domain.Transfer) *domain.Status { return &t.Status }),
	integer("version", func(t *domain.Transfer) *int { return &t.Version }),
	text("held_for", func(t *domain.Transfer) *domain.HoldCause { return &t.HeldFor }),
	text("provider", func(t *domain.Transfer) *domain.ProviderName { return &t.Provider }),
	instant("moved_at", func(t *domain.Transfer) *time.Time { return &t.MovedAt }),
	text("provider_ref", func(t *domain.Transfer) *string { return &t.ProviderRef }),
	text("network_ref", func(t *domain.Transfer) *string { return &t.NetworkRef }),
	text("failure", func(t *domain.Transfer) *domain.FailureReason { return &t.Failure }),
	sparseInteger("returned", func(t *domain.Transfer) *int64 { return &t.ReturnedMinor }),
	text("reclaim", func(t *domain.Transfer) *domain.ReclaimState { return &t.Reclaim }),
	instant("watched_until", func(t *domain.Transfer) *time.Time { return &t.WatchedUntil }),
	identifier("batch_id", func(t *domain.Transfer) *domain.ID { return &t.Batch }),
	text("idempotency_key", func(t *domain.Transfer) *domain.Key { return &t.Key }),
	fingerprint(func(t *domain.Transfer) *domain.Fingerprint { return &t.Fingerprint }),
	text("actor", func(t *domain.Transfer) *domain.Actor { return &t.Actor }),
	integer("checks", func(t *domain.Transfer) *domain.ControlsApplied { return &t.Controls }),
	instant("created_at", func(t *domain.Transfer) *time.Time { return &t.CreatedAt }),
	integer("attempt", func(t *domain.Transfer) *int { return &t.Attempt }),
	text("calling", func(t *domain.Transfer) *domain.CallKind { return &t.Calling }),
	instant("lease_ends_at", func(t *domain.Transfer) *time.Time { return &t.LeaseEndsAt }),
	integer("unanswered", func(t *domain.Transfer) *int { return &t.Unanswered }),
	identifier("provider_account", func(t *domain.Transfer) *domain.ID { return &t.Account }),
	boolean("send_open", func(t *domain.Transfer) *bool { return &t.SendOpen }),
	integer("round", func(t *domain.Transfer) *int { return &t.Round }),
	boolean("seen", func(t *domain.Transfer) *bool { return &t.Seen }),
	instant("first_called_at", func(t *domain.Transfer) *time.Time { return &t.FirstCalledAt }),
	instant("first_sent_at", func(t *domain.Transfer) *time.Time { return &t.FirstSentAt }),
	instant("send_ends_at", func(t *domain.Transfer) *time.Time { return &t.SendEndsAt }),
	sparseInteger("first_sent_uptime", func(t *domain.Transfer) *int64 { return (*int64)(&t.FirstSentUptime) }),
	sparseInteger("send_ends_uptime", func(t *domain.Transfer) *int64 { return (*int64)(&t.SendEndsUptime) }),
	boolean("overdue", func(t *domain.Transfer) *bool { return &t.Overdue }),
)

var _ = registerQuery(domain.PendingSends, transfers, `status = 'pending' AND kind <> 'collection' ORDER BY created_at`)
