package postgres

import (
	"errors"
	"reflect"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// textCodec is pgx's codec for text, taught to scan straight into a named string type such as a
// customer's id. pgx converts the pointer's type for each value, which costs more than the scan.
type textCodec struct{ pgtype.TextCodec }

func registerText(conn *pgx.Conn) {
	conn.TypeMap().RegisterType(&pgtype.Type{Name: "text", OID: pgtype.TextOID, Codec: textCodec{}})
}

// PlanScan implements [pgtype.Codec].
func (c textCodec) PlanScan(m *pgtype.Map, oid uint32, format int16, target any) pgtype.ScanPlan {
	if plan := c.TextCodec.PlanScan(m, oid, format, target); plan != nil {
		return plan
	}
	if t := reflect.TypeOf(target); t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.String {
		return c
	}
	return nil
}

// Scan implements [pgtype.ScanPlan].
func (textCodec) Scan(stored []byte, target any) error {
	if stored == nil {
		return errors.New("cannot scan NULL into a string")
	}
	reflect.ValueOf(target).Elem().SetString(string(stored))
	return nil
}
