package postgres

import (
	"cmp"
	"context"
	"slices"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/closure"
)

// use is a row of the directory that keeps one account or card from being in use by two customers.
type use struct {
	id       domain.ID
	customer domain.CustomerID
	provider domain.ProviderName
	// storedID is the external id as the instrument's row has it.
	storedID string
}

var instrumentsInUse = newTable("instruments_in_use",
	identifier("id", func(u *use) *domain.ID { return &u.id }),
	text("customer_id", func(u *use) *domain.CustomerID { return &u.customer }),
	text("provider", func(u *use) *domain.ProviderName { return &u.provider }),
	text("external_id", func(u *use) *string { return &u.storedID }),
).inserter()

func init() { instruments.afterWriting = listInstruments }

func listInstruments(u *unit, written []domain.Instrument) {
	var all []domain.ID
	var uses []use
	for _, i := range written {
		if all = append(all, i.ID); i.ExternalID != "" && i.Status != domain.InstrumentClosed {
			uses = append(uses, use{id: i.ID, customer: i.Customer, provider: i.Provider, storedID: u.storedForms(i.ExternalID)[0]})
		}
	}
	u.wroteShared = true
	u.batch.Queue(`DELETE FROM instruments_in_use WHERE id = ANY ($1)`, ids.array(all))
	instrumentsInUse.queue(u, uses)
}

// storedForms are the ways in which a searchable value may be stored, the current one first.
func (s *Store) storedForms(value string) (forms []string) {
	if s.vault.keys != nil {
		forms = s.vault.keys.Digests(value)
	}
	return append(slices.Clip(forms), value)
}

// Instrument implements [ports.Directory].
func (s *Store) Instrument(ctx context.Context, id domain.ID) (domain.Instrument, error) {
	return findAnywhere(ctx, s, instruments, domain.ErrNoInstrument, `id = $2`, id)
}

var instrumentsNamed = instruments.selectAll + `WHERE ` + inShards + ` AND provider = $2 AND external_id = ANY ($4) UNION ALL ` +
	instruments.selectAll + `WHERE ` + inShards + ` AND provider = $2 AND handle = $3`

// InstrumentNamed implements [ports.Directory].
func (s *Store) InstrumentNamed(ctx context.Context, provider domain.ProviderName, name string) (domain.Instrument, error) {
	if domain.ValidateName("name", name) != nil {
		return domain.Instrument{}, domain.ErrNoInstrument
	}
	searched, unsure := s.reachable()
	if len(s.shards) > 1 {
		users, err := list(ctx, s, scalar[domain.CustomerID],
			`SELECT customer_id FROM instruments_in_use WHERE provider = $1 AND external_id = ANY ($2)`, provider, s.storedForms(name))
		if err != nil {
			return domain.Instrument{}, err
		}
		if len(users) > 0 {
			searched = s.shards.having(users...)
		}
	}
	erased := closure.ErasedName(name)
	var found []domain.Instrument
	batch := s.newBatch(cachedPlans)
	each(batch, instruments.targets, appendTo(&found), instrumentsNamed, searched, provider, name, append(s.storedForms(name), s.storedForms(erased)...))
	if err := s.send(ctx, batch); err != nil {
		return domain.Instrument{}, err
	}
	// One in use comes first, then one that has the name as its external id, then the newest.
	rank := func(later bool) int { return map[bool]int{true: 1}[later] }
	slices.SortFunc(found, func(a, b domain.Instrument) int {
		return cmp.Or(rank(a.Status == domain.InstrumentClosed)-rank(b.Status == domain.InstrumentClosed),
			rank(a.Handle == name)-rank(b.Handle == name), b.CreatedAt.Compare(a.CreatedAt))
	})
	// The digest that found a row is outside its seal, so the row's own names decide. An erased one comes last.
	for _, externalID := range []string{name, erased} {
		i := slices.IndexFunc(found, func(i domain.Instrument) bool { return i.ExternalID == externalID || i.Handle == name })
		// A shard that is down could have a newer one than a closed one.
		if i >= 0 && (unsure == nil || found[i].Status != domain.InstrumentClosed) {
			return found[i], nil
		}
	}
	return domain.Instrument{}, cmp.Or[error](unsure, domain.ErrNoInstrument)
}
