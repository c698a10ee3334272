package console

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/review"
	"github.com/sendonce/sendonce/ports"
)

// caseRow is a case in a list, with its transfer if it has one.
type caseRow struct {
	domain.Case
	About transferView
}

// caseKind is the queue's filter. A kind that no case could have picks none.
func (v *visit) caseKind() domain.CaseKind {
	if kind := v.query.Get("kind"); kind != "all" && domain.ValidateName("kind", kind) == nil {
		return domain.CaseKind(kind)
	}
	return ""
}

func (c *Console) cases(v *visit) (page, error) {
	status, badStatus := v.choose("status", "open", "resolved")
	waiting, err := c.Finder.Waiting(v.ctx)
	if err = cmp.Or(badStatus, err); err != nil {
		return page{}, err
	}
	kinds := []tab{{Label: "All " + count(total(waiting.Cases)), Address: v.with("kind", ""), Current: v.caseKind() == ""}}
	for _, kind := range slices.Sorted(maps.Keys(waiting.Cases)) {
		kinds = append(kinds, tab{Label: words(kind) + " " + count(waiting.Cases[kind]), Address: v.with("kind", string(kind)), Current: kind == v.caseKind()})
	}
	found, err := list(v, func(page ports.PageRequest) (_ ports.Page[caseRow], err error) {
		var cases ports.Page[domain.Case]
		if status.Value == "open" {
			cases, err = c.Finder.CaseQueue(v.ctx, v.caseKind(), page)
		} else {
			cases, err = c.Reader.Cases(v.ctx, true, page)
		}
		transfers, unread := c.readTransfers(v, mapped(cases.Items, func(c domain.Case) domain.ID { return c.Transfer })...)
		rows := ports.Page[caseRow]{Next: cases.Next}
		for i, one := range cases.Items {
			rows.Items = append(rows.Items, caseRow{Case: one, About: transfers[i]})
		}
		return rows, cmp.Or(err, unread)
	})
	return page{file: "cases", Title: "Review cases", Data: map[string]any{"Status": status, "Kinds": kinds, "List": found, "Filters": v.filters()}}, err
}

func total(cases map[domain.CaseKind]int) (sum int) {
	for _, n := range cases {
		sum += n
	}
	return sum
}

var conditions = map[domain.CaseAction]string{
	review.Refund:   "The provider is asked first, and must say definitely that it did not pay.",
	review.MarkPaid: "The provider is asked first, and must say that it paid.",
	review.Reclaim:  "The provider is asked first, and must say that it paid.",
	review.Dismiss:  "Closes the case and moves no money.",
}
