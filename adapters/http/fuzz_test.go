package http

import (
	"bytes"
	stdjson "encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"github.com/sendonce/sendonce/domain"
)

// The standard library's parser is the witness, since it shares no code with the one under test.
func FuzzAnAcceptedAmountIsAnIntegerLiteralInRange(f *testing.F) {
	for _, literal := range []string{
		`1`, ` 2500 `, `9007199254740991`, `9007199254740992`, `18446744073709551617`, `0`, `-0`, `-1`, `+1`, `01`, `25.00`, `1e3`, `1E0`,
		`"2500"`, `null`, `true`, `[1]`, `1,"amountMinor":2`, `1,"amount\u004dinor":2`, `1,"AMOUNTMINOR":2`, `1}{"amountMinor":2`,
	} {
		f.Add([]byte(`{"currency":"USD","amountMinor":` + literal + `}`))
	}
	gin.SetMode(gin.ReleaseMode)
	api := &API{}
	f.Fuzz(func(t *testing.T, body []byte) {
		api.largeBodies = semaphore.NewWeighted(largeBodyBudget)
		g, _ := gin.CreateTestContext(httptest.NewRecorder())
		g.Request = httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", bytes.NewReader(body))
		g.Request.Header.Set("Content-Type", jsonType)
		var decoded struct{ amount }
		err := api.decode(&call{gin: g}, &decoded)
		if err == nil {
			err = domain.Money(decoded.amount).Validate()
		}
		if err != nil {
			if p := problemOf(err); p.Status != http.StatusRequestEntityTooLarge && (p.Status != http.StatusBadRequest || p.Field == "") {
				t.Fatalf("%q gets %d %v, and no field is named", body, p.Status, p)
			}
			return
		}

		var members map[string]stdjson.RawMessage
		if err := stdjson.Unmarshal(body, &members); err != nil || bytes.Count(body, []byte(":")) != 2 {
			t.Fatalf("%q was accepted, and is not one object of two members: %v", body, err)
		}
		if literal := string(members["amountMinor"]); literal != strconv.FormatInt(decoded.Minor, 10) || decoded.Minor < 1 || decoded.Minor >= 1<<53 {
			t.Fatalf("%s was accepted as %d", literal, decoded.Minor)
		}
	})
}
