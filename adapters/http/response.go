package http

import (
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/app"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
)

var encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

func encode(status int, view any) domain.Response {
	body, err := json.Marshal(view, encoding)
	if err != nil {
		// Views are plain data, so this is a bug; the request that met it gets a 500 and commits nothing.
		panic(err)
	}
	return domain.Response{Status: status, Body: body}
}

// as renders a command's result through a view. It runs inside the unit of work,
// so the very bytes that are sent are stored with the change.
func as[R, V any](status int, view func(R) V) domain.Renderer[R] {
	return domain.Renderer[R]{
		Result:  func(result R) domain.Response { return encode(status, new(view(result))) },
		Refusal: renderRefusal,
	}
}

// answer sends what the outcome table said. Every POST under /v1 ends here.
func (c *call) answer(answer app.Answer, err error) error {
	switch {
	case err != nil:
		return err
	case answer.Outcome == domain.OutcomeReused:
		return errKeyReused
	case answer.Outcome == domain.OutcomeInProgress:
		return errRunning
	case answer.Outcome == domain.OutcomeReplayed:
		c.gin.Header("Idempotent-Replayed", "true")
	}
	if answer.Response.Status >= http.StatusBadRequest {
		c.write(answer.Response, problemType)
	} else {
		c.write(answer.Response, jsonType)
	}
	return nil
}

func (c *call) ok(view any) error {
	c.write(encode(http.StatusOK, view), jsonType)
	return nil
}

var noStore = []string{"no-store"}

func (c *call) write(response domain.Response, contentType string) {
	header := c.gin.Writer.Header()
	header["Content-Type"] = []string{contentType}
	// No cache keeps the answer to a POST, and net/http measures a short body by itself.
	if c.gin.Request.Method == http.MethodGet {
		header["Content-Length"] = []string{strconv.Itoa(len(response.Body))}
		header["Cache-Control"] = noStore
	}
	c.gin.Writer.WriteHeader(response.Status)
	_, _ = c.gin.Writer.Write(response.Body) // A caller who has hung up will retry.
}

func viewAll[T, V any](items []T, view func(T) V) []V {
	views := make([]V, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}

// list serves one page, once the handler has read its own parameters from q.
func list[T, V any](a *API, c *call, q *query, view func(T) V, read func(ports.PageRequest) (ports.Page[T], error)) error {
	request := q.page()
	if err := q.finish(); err != nil {
		return err
	}
	return writeList(a, c, request, view, read, q.next)
}

// customerExists tells a customer who has nothing from one who is not there.
func (a *API) customerExists(c *call) (err error) {
	if c.Customer != domain.House {
		_, err = a.Reader.Customer(c.ctx, c.Customer)
	}
	return err
}
