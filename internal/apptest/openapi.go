package apptest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	api "github.com/sendonce/sendonce/adapters/http"
)

// description is openapi.yaml, made stricter than clients should be: no response may have a member that it does not list.
type description struct {
	// paths finds a request's pattern, which is a key of operations.
	paths      *http.ServeMux
	operations map[string]*openapi3.Operation
	// unrouted describes the answers to a path or a method that the API does not have.
	unrouted *openapi3.Operation
}

var loadDescription = sync.OnceValues(func() (*description, error) {
	doc, err := openapi3.NewLoader().LoadFromData([]byte(api.OpenAPI))
	if err != nil {
		return nil, err
	}
	for _, schema := range doc.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	problem := doc.Components.Responses["NotFound"]
	d := &description{paths: http.NewServeMux(), operations: map[string]*openapi3.Operation{}, unrouted: &openapi3.Operation{
		Responses: openapi3.NewResponses(openapi3.WithStatus(http.StatusNotFound, problem), openapi3.WithStatus(http.StatusMethodNotAllowed, problem)),
	}}
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			d.paths.Handle(method+" "+path, http.NotFoundHandler())
			d.operations[method+" "+path] = operation
		}
	}
	return d, nil
})

// pages are no part of the API, and are not described.
var pages = regexp.MustCompile(`^/(console|docs|metrics|openapi\.yaml)(/|$)`)

// undescribed says how a response of the API's server departs from openapi.yaml, if it does.
func (r Response) undescribed() error {
	d, err := loadDescription()
	if err != nil || pages.MatchString(r.request.URL.Path) {
		return err
	}
	operation := d.unrouted
	if _, pattern := d.paths.Handler(r.request); d.operations[pattern] != nil && r.Text("error") != "not_found" {
		operation = d.operations[pattern]
	}
	// Told nothing of version 3.1, the library reads a schema as it is and does not compile it for every response.
	route := &routers.Route{Spec: &openapi3.T{}, Operation: operation}
	err = openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r.request, Route: route},
		Status:                 r.Status, Header: r.Header, Body: io.NopCloser(strings.NewReader(r.Body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
	if err != nil {
		return fmt.Errorf("%s %s: %d %.500s is not as openapi.yaml says: %.300w", r.request.Method, r.request.URL.Path, r.Status, r.Body, err)
	}
	return nil
}
