package postgres

import (
	"time"

	"github.com/sendonce/sendonce/domain"
)

var tasks = registerLog(domain.Tasks, newTable("outbox",
	text("queue", func(t *domain.Task) *domain.Queue { return &t.Queue }),
	instant("due_at", func(t *domain.Task) *time.Time { return &t.Due }),
	text("kind", func(t *domain.Task) *domain.TaskKind { return &t.Kind }),
	text("customer_id", func(t *domain.Task) *domain.CustomerID { return &t.Customer }),
	identifier("subject", func(t *domain.Task) *domain.ID { return &t.Subject }),
	text("reference", func(t *domain.Task) *string { return &t.Ref }),
	text("trace", func(t *domain.Task) *string { return &t.Trace }),
	integer("serial", func(t *domain.Task) *int64 { return &t.Serial }),
))
