package postgres

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/domain"
)

var customers = newTable("customers",
	text("id", func(c *domain.Customer) *domain.CustomerID { return &c.ID }),
	text("kyc_status", func(c *domain.Customer) *domain.KYCStatus { return &c.KYC }),
	text("tier", func(c *domain.Customer) *domain.Tier { return &c.Tier }),
	boolean("frozen", func(c *domain.Customer) *bool { return &c.Frozen }),
	instant("created_at", func(c *domain.Customer) *time.Time { return &c.CreatedAt }),
)

var claims = newTable("claims",
	identifier("key_id", func(c *domain.Claim) *domain.ID { return &c.Key }),
	text("operation", func(c *domain.Claim) *domain.Operation { return &c.Operation }),
	fingerprint(func(c *domain.Claim) *domain.Fingerprint { return &c.Fingerprint }),
	integer("status", func(c *domain.Claim) *int { return &c.Response.Status }),
	blob("body", func(c *domain.Claim) *[]byte { return &c.Response.Body }),
	instant("expires_at", func(c *domain.Claim) *time.Time { return &c.ExpiresAt }),
	boolean("lasting", func(c *domain.Claim) *bool { return &c.Lasting }),
)

var wallets = newTable("wallets",
	text("customer_id", func(w *domain.Wallet) *domain.CustomerID { return &w.Customer }),
	text("currency", func(w *domain.Wallet) *domain.Currency { return &w.Currency }),
	integer("available", func(w *domain.Wallet) *int64 { return &w.Available }),
	integer("pending", func(w *domain.Wallet) *int64 { return &w.Pending }),
	instant("last_entry_at", func(w *domain.Wallet) *time.Time { return &w.LastEntryAt }),
	instant("usage_day", func(w *domain.Wallet) *time.Time { return &w.Usage.Day }),
	integer("day_minor", func(w *domain.Wallet) *int64 { return &w.Usage.DayMinor }),
	integer("day_count", func(w *domain.Wallet) *int64 { return &w.Usage.DayCount }),
	integer("month_minor", func(w *domain.Wallet) *int64 { return &w.Usage.MonthMinor }),
)

var entries = newTable("entries",
	text("customer_id", func(e *domain.Entry) *domain.CustomerID { return &e.Customer }),
	text("currency", func(e *domain.Entry) *domain.Currency { return &e.Amount.Currency }),
	instant("at", func(e *domain.Entry) *time.Time { return &e.At }),
	identifier("subject", func(e *domain.Entry) *domain.ID { return &e.Subject }),
	text("kind", func(e *domain.Entry) *domain.EntryKind { return &e.Kind }),
	text("debit", func(e *domain.Entry) *domain.Account { return &e.Debit }),
	text("credit", func(e *domain.Entry) *domain.Account { return &e.Credit }),
	integer("amount", func(e *domain.Entry) *int64 { return &e.Amount.Minor }),
	integer("balance", func(e *domain.Entry) *int64 { return &e.Balance }),
	text("reference", func(e *domain.Entry) *string { return &e.Reference }),
)

var recipients = newTable("recipients",
	text("customer_id", func(r *domain.Recipient) *domain.CustomerID { return &r.Customer }),
	text("id", func(r *domain.Recipient) *domain.RecipientID { return &r.ID }),
	text("name", func(r *domain.Recipient) *string { return &r.Name }),
	text("currency", func(r *domain.Recipient) *domain.Currency { return &r.Currency }),
	members("destination", func(r *domain.Recipient) *domain.Destination { return &r.Destination }),
	instant("created_at", func(r *domain.Recipient) *time.Time { return &r.CreatedAt }),
)

// accepted is what a new transfer has. No provider has been called yet, so the rest is left to the defaults.
var accepted = newTable("transfers",
	identifier("id", func(t *domain.Transfer) *domain.ID { return &t.ID }),
	text("customer_id", func(t *domain.Transfer) *domain.CustomerID { return &t.Customer }),
	text("kind", func(t *domain.Transfer) *domain.TransferKind { return &t.Kind }),
	text("recipient_id", func(t *domain.Transfer) *domain.RecipientID { return &t.Recipient }),
	text("payee_id", func(t *domain.Transfer) *domain.CustomerID { return &t.Payee }),
	integer("amount", func(t *domain.Transfer) *int64 { return &t.Amount.Minor }),
	text("currency", func(t *domain.Transfer) *domain.Currency { return &t.Amount.Currency }),
	integer("fee", func(t *domain.Transfer) *int64 { return &t.FeeMinor }),
	text("memo", func(t *domain.Transfer) *string { return &t.Memo }),
	text("provider", func(t *domain.Transfer) *domain.ProviderName { return &t.Provider }),
	text("status", func(t *domain.Transfer) *domain.Status { return &t.Status }),
	integer("version", func(t *domain.Transfer) *int { return &t.Version }),
	text("idempotency_key", func(t *domain.Transfer) *domain.Key { return &t.Key }),
	fingerprint(func(t *domain.Transfer) *domain.Fingerprint { return &t.Fingerprint }),
	text("actor", func(t *domain.Transfer) *domain.Actor { return &t.Actor }),
	integer("checks", func(t *domain.Transfer) *domain.Checks { return &t.Checks }),
	instant("created_at", func(t *domain.Transfer) *time.Time { return &t.CreatedAt }),
)

var transfers = newTable("transfers", append(slices.Clip(accepted.columns),
	text("provider_ref", func(t *domain.Transfer) *string { return &t.ProviderRef }),
	integer("attempt", func(t *domain.Transfer) *int { return &t.Attempt }),
	text("calling", func(t *domain.Transfer) *domain.CallKind { return &t.Calling }),
	instant("lease_ends_at", func(t *domain.Transfer) *time.Time { return &t.LeaseEndsAt }),
	integer("unanswered", func(t *domain.Transfer) *int { return &t.Unanswered }),
	integer("round", func(t *domain.Transfer) *int { return &t.Round }),
	instant("first_called_at", func(t *domain.Transfer) *time.Time { return &t.FirstCalledAt }),
	instant("first_sent_at", func(t *domain.Transfer) *time.Time { return &t.FirstSentAt }),
	instant("send_ends_at", func(t *domain.Transfer) *time.Time { return &t.SendEndsAt }),
	boolean("overdue", func(t *domain.Transfer) *bool { return &t.Overdue }),
)...)

var instruments = newTable("instruments",
	identifier("id", func(i *domain.Instrument) *domain.ID { return &i.ID }),
	text("customer_id", func(i *domain.Instrument) *domain.CustomerID { return &i.Customer }),
	text("provider", func(i *domain.Instrument) *domain.ProviderName { return &i.Provider }),
	text("kind", func(i *domain.Instrument) *domain.InstrumentKind { return &i.Kind }),
	text("status", func(i *domain.Instrument) *domain.InstrumentStatus { return &i.Status }),
	text("currency", func(i *domain.Instrument) *domain.Currency { return &i.Currency }),
	text("external_id", func(i *domain.Instrument) *string { return &i.ExternalID }),
	text("handle", func(i *domain.Instrument) *string { return &i.Handle }),
	members("details", func(i *domain.Instrument) *map[string]string { return &i.Details }),
	instant("created_at", func(i *domain.Instrument) *time.Time { return &i.CreatedAt }),
)

var holds = newTable("card_holds",
	identifier("id", func(c *domain.CardHold) *domain.ID { return &c.ID }),
	text("customer_id", func(c *domain.CardHold) *domain.CustomerID { return &c.Customer }),
	integer("held", func(c *domain.CardHold) *int64 { return &c.Held.Minor }),
	text("currency", func(c *domain.CardHold) *domain.Currency { return &c.Held.Currency }),
	text("declined", func(c *domain.CardHold) *domain.RefusalCode { return &c.Declined }),
)

var cases = newTable("cases",
	identifier("id", func(c *domain.Case) *domain.ID { return &c.ID }),
	text("kind", func(c *domain.Case) *domain.CaseKind { return &c.Kind }),
	text("customer_id", func(c *domain.Case) *domain.CustomerID { return &c.Customer }),
	text("provider", func(c *domain.Case) *domain.ProviderName { return &c.Provider }),
	identifier("transfer_id", func(c *domain.Case) *domain.ID { return &c.Transfer }),
	integer("amount", func(c *domain.Case) *int64 { return &c.Amount.Minor }),
	text("currency", func(c *domain.Case) *domain.Currency { return &c.Amount.Currency }),
	text("detail", func(c *domain.Case) *string { return &c.Detail }),
	instant("opened_at", func(c *domain.Case) *time.Time { return &c.OpenedAt }),
	text("action", func(c *domain.Case) *domain.CaseAction { return &c.Resolution.Action }),
	text("actor", func(c *domain.Case) *domain.Actor { return &c.Resolution.Actor }),
	text("reason", func(c *domain.Case) *string { return &c.Resolution.Reason }),
	instant("resolved_at", func(c *domain.Case) *time.Time { return &c.Resolution.At }),
)

var pauses = newTable("pauses",
	text("provider", func(p *domain.Pause) *domain.ProviderName { return &p.Provider }),
	boolean("paused", func(p *domain.Pause) *bool { return &p.Paused }),
	text("reason", func(p *domain.Pause) *string { return &p.Reason }),
)

var tasks = newTable("outbox",
	text("queue", func(t *domain.Task) *domain.Queue { return &t.Queue }),
	instant("due_at", func(t *domain.Task) *time.Time { return &t.Due }),
	text("kind", func(t *domain.Task) *domain.TaskKind { return &t.Kind }),
	text("customer_id", func(t *domain.Task) *domain.CustomerID { return &t.Customer }),
	identifier("subject", func(t *domain.Task) *domain.ID { return &t.Subject }),
	text("ref", func(t *domain.Task) *string { return &t.Ref }),
	text("trace", func(t *domain.Task) *string { return &t.Trace }),
)

var events = newTable("events",
	text("type", func(e *domain.Event) *domain.EventType { return &e.Type }),
	text("customer_id", func(e *domain.Event) *domain.CustomerID { return &e.Customer }),
	identifier("subject", func(e *domain.Event) *domain.ID { return &e.Subject }),
	integer("version", func(e *domain.Event) *int { return &e.Version }),
	integer("amount", func(e *domain.Event) *int64 { return &e.Amount.Minor }),
	text("currency", func(e *domain.Event) *domain.Currency { return &e.Amount.Currency }),
	instant("at", func(e *domain.Event) *time.Time { return &e.At }),
)

var notes = newTable("notes",
	identifier("subject", func(n *domain.Note) *domain.ID { return &n.Subject }),
	instant("at", func(n *domain.Note) *time.Time { return &n.At }),
	text("kind", func(n *domain.Note) *domain.NoteKind { return &n.Kind }),
	text("actor", func(n *domain.Note) *domain.Actor { return &n.Actor }),
	text("detail", func(n *domain.Note) *string { return &n.Detail }),
	text("status", func(n *domain.Note) *domain.Status { return &n.Status }),
	blob("payload", func(n *domain.Note) *[]byte { return &n.Payload }),
)
