package postgres

import (
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/treasury"
)

var cases = register(domain.Cases, "cases", byID("id, customer_id, shard"),
	identifier("id", func(c *domain.Case) *domain.ID { return &c.ID }),
	text("kind", func(c *domain.Case) *domain.CaseKind { return &c.Kind }),
	text("customer_id", func(c *domain.Case) *domain.CustomerID { return &c.Customer }),
	text("provider", func(c *domain.Case) *domain.ProviderName { return &c.Provider }),
	identifier("transfer_id", func(c *domain.Case) *domain.ID { return &c.Transfer }),
	identifier("subject", func(c *domain.Case) *domain.ID { return &c.Subject }),
	integer("amount", func(c *domain.Case) *int64 { return &c.Amount.Minor }),
	text("currency", func(c *domain.Case) *domain.Currency { return &c.Amount.Currency }),
	personal(text("detail", func(c *domain.Case) *string { return &c.Detail })),
	instant("opened_at", func(c *domain.Case) *time.Time { return &c.OpenedAt }),
	text("action", func(c *domain.Case) *domain.CaseAction { return &c.Resolution.Action }),
	text("actor", func(c *domain.Case) *domain.Actor { return &c.Resolution.Actor }),
	personal(text("reason", func(c *domain.Case) *string { return &c.Resolution.Reason })),
	text("assignee_id", func(c *domain.Case) *domain.CustomerID { return &c.Resolution.Assignee }),
	instant("resolved_at", func(c *domain.Case) *time.Time { return &c.Resolution.At }),
)

var notes = registerLog(domain.AuditTrail, newSealedTable("notes", "subject, serial, shard",
	identifier("subject", func(r *domain.AuditRecord) *domain.ID { return &r.Subject }),
	text("customer_id", func(r *domain.AuditRecord) *domain.CustomerID { return &r.Customer }),
	instant("at", func(r *domain.AuditRecord) *time.Time { return &r.At }),
	text("kind", func(r *domain.AuditRecord) *domain.AuditKind { return &r.Kind }),
	text("actor", func(r *domain.AuditRecord) *domain.Actor { return &r.Actor }),
	personal(text("detail", func(r *domain.AuditRecord) *string { return &r.Detail })),
	text("status", func(r *domain.AuditRecord) *domain.Status { return &r.Status }),
	text("provider", func(r *domain.AuditRecord) *domain.ProviderName { return &r.Provider }),
	personal(blob("payload", func(r *domain.AuditRecord) *[]byte { return &r.Payload })),
	unsealed(integer("serial", func(r *domain.AuditRecord) *int64 { return &r.Serial })),
))

var pauses = register(treasury.Pauses, "pauses", by("provider", text("provider", func(p *domain.ProviderName) *domain.ProviderName { return p })),
	text("provider", func(p *treasury.Pause) *domain.ProviderName { return &p.Provider }),
	boolean("paused", func(p *treasury.Pause) *bool { return &p.Paused }),
	text("reason", func(p *treasury.Pause) *string { return &p.Reason }),
)

func init() {
	notes.appendOnly = true
	sealedTables = append(sealedTables, notes)
}
