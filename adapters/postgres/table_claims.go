package postgres

import (
	"time"

	"github.com/sendonce/sendonce/domain"
)

var byKey = by("key_id, operation, shard", identifier("key_id", func(r *domain.ClaimRef) *domain.ID { return &r.Key }))

var claims = newSealedTable("claims", byKey.primaryKey,
	identifier("key_id", func(c *domain.Claim) *domain.ID { return &c.Key }),
	text("operation", func(c *domain.Claim) *domain.Operation { return &c.Operation }),
	text("customer_id", func(c *domain.Claim) *domain.CustomerID { return &c.Customer }),
	fingerprint(func(c *domain.Claim) *domain.Fingerprint { return &c.Fingerprint }),
	integer("status", func(c *domain.Claim) *int { return &c.Response.Status }),
	personal(blob("body", func(c *domain.Claim) *[]byte { return &c.Response.Body })),
	instant("expires_at", func(c *domain.Claim) *time.Time { return &c.ExpiresAt }),
	boolean("lasting", func(c *domain.Claim) *bool { return &c.Lasting }),
)

// unownedClaims has the claims that named no customer when the installation was distributed. They keep their seals.
var unownedClaims = newSealedTable(claims.name, "key_id, operation", claims.columns...)

func init() {
	claims.erase, unownedClaims.erase = eraseClaim, eraseClaim
	unownedClaims.relation = "unowned_claims"
	unownedClaims.compose(unownedClaims.stored)
	unownedClaims.lookUp = lookupSQL(byKey, unownedClaims)
	sealedTables = append(sealedTables, unownedClaims)
	registerTable(domain.Claims, claims, byKey, func(u *unit, keys []domain.ClaimRef) {
		for _, t := range u.claimTables() {
			queueLookups(u, domain.Claims, t, byKey, keys)
		}
	})
}

// claimTables are those that may have a claim.
func (s *Store) claimTables() []*table[domain.Claim] {
	if s.hasUnownedClaims {
		return []*table[domain.Claim]{claims, unownedClaims}
	}
	return []*table[domain.Claim]{claims}
}
