package apptest

import (
	"net/http"
	"strings"
	"testing"
)

// Response is a whole answer.
type Response struct {
	Status int
	Header http.Header
	Body   string
	// Object is the body, if that is a JSON object.
	Object

	request *http.Request
	t       testing.TB
}

// Want ends the test unless the answer has the status.
func (r Response) Want(status int) Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s %s: got %d %.500s, want %d", r.request.Method, r.request.URL.Path, r.Status, r.Body, status)
	}
	return r
}

// WantError ends the test unless the answer is a problem with the status and the code.
func (r Response) WantError(status int, code string) Response {
	r.t.Helper()
	if r.Want(status).Text("error") != code || r.Header.Get("Content-Type") != "application/problem+json" {
		r.t.Fatalf("%s %s: got %s %.500s, want the problem %s", r.request.Method, r.request.URL.Path, r.Header.Get("Content-Type"), r.Body, code)
	}
	return r
}

// WantReplayOf ends the test unless the answer is marked as a replay and has the original's status and bytes.
func (r Response) WantReplayOf(original Response) {
	r.t.Helper()
	if !r.Want(original.Status).Replayed() || r.Body != original.Body {
		r.t.Fatalf("got %s (replayed: %t), want a replay of %s", r.Body, r.Replayed(), original.Body)
	}
}

// Replayed reports whether the answer is marked as a replay.
func (r Response) Replayed() bool { return r.Header.Get("Idempotent-Replayed") == "true" }

// Object is a JSON object. Its members are read by paths such as "data.id", and a missing one reads as zero.
type Object map[string]any

// At is the value at the path.
func (o Object) At(path string) any {
	name, rest, nested := strings.Cut(path, ".")
	if !nested {
		return o[name]
	}
	inner, _ := o[name].(map[string]any)
	return Object(inner).At(rest)
}

// ID is the member "id".
func (o Object) ID() string { return o.Text("id") }

// Text is the string at the path.
func (o Object) Text(path string) string {
	text, _ := o.At(path).(string)
	return text
}

// Int is the number at the path.
func (o Object) Int(path string) int64 {
	number, _ := o.At(path).(float64)
	return int64(number)
}

// List is the array of objects at the path.
func (o Object) List(path string) []Object {
	items, _ := o.At(path).([]any)
	objects := make([]Object, len(items))
	for i, item := range items {
		objects[i], _ = item.(map[string]any)
	}
	return objects
}
