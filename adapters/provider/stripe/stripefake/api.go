package stripefake

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

type answer struct {
	status int
	body   []byte
}

// stored is the first answer to an idempotency key.
type stored struct {
	answer
	parameters string
}

func refuse(status int, kind, code, parameter, message string) answer {
	return answer{status, encode(map[string]any{
		"error": map[string]string{"type": kind, "code": code, "param": parameter, "message": message},
	})}
}

func invalid(code, parameter, message string) answer {
	return refuse(http.StatusBadRequest, "invalid_request_error", code, parameter, message)
}

// ServeHTTP serves POST and GET /v1/transfers.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var reply answer
	switch {
	case r.Header.Get("Authorization") != "Bearer "+SecretKey:
		reply = refuse(http.StatusUnauthorized, "invalid_request_error", "", "", "Invalid key: "+r.Header.Get("Authorization"))
	case r.URL.Path != "/v1/transfers" || r.ParseForm() != nil:
		reply = refuse(http.StatusNotFound, "invalid_request_error", "", "", "Unrecognized request")
	case r.Method == http.MethodPost:
		reply = s.createOnce(r.Header.Get("Idempotency-Key"), r.PostForm)
	default:
		reply = s.list(r.Form)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.status)
	_, _ = w.Write(reply.body)
}

func (s *Server) createOnce(key string, form url.Values) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	first, seen := s.answers[key]
	if !seen || key == "" {
		first = stored{s.create(form), form.Encode()}
		s.answers[key] = first
	}
	if first.parameters != form.Encode() {
		return refuse(http.StatusBadRequest, "idempotency_error", "", "", "The key was used with other parameters")
	}
	return first.answer
}

func (s *Server) create(form url.Values) answer {
	amount, destination := number(form, "amount"), form.Get("destination")
	switch {
	case amount < 1 || form.Get("currency") == "" || destination == "":
		return invalid("parameter_missing", "", "A parameter is missing")
	case destination == MissingAccount:
		return invalid("resource_missing", "destination", "No such destination: "+destination)
	case destination == RestrictedAccount:
		return invalid("insufficient_capabilities_for_transfer", "", destination+" cannot receive transfers")
	case s.unfunded:
		return invalid("balance_insufficient", "", "The platform's balance is too low")
	}
	t := &transfer{
		ID: fmt.Sprintf("tr_%012d", len(s.transfers)+1), Object: "transfer", Amount: amount, Currency: form.Get("currency"),
		Destination: destination, Group: form.Get("transfer_group"), Created: time.Now().Unix(),
	}
	s.transfers, s.groups[t.Group] = append(s.transfers, t), append(s.groups[t.Group], t)
	return answer{http.StatusOK, encode(t)}
}

// list runs newest first.
func (s *Server) list(query url.Values) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	candidates := s.transfers
	if query.Has("transfer_group") {
		candidates = s.groups[query.Get("transfer_group")]
	}
	from, to := number(query, "created[gte]"), cmp.Or(number(query, "created[lte]"), math.MaxInt64)
	limit, after := int(cmp.Or(number(query, "limit"), 10)), query.Get("starting_after")
	var page []*transfer
	for _, t := range slices.Backward(candidates) {
		if len(page) <= limit && (after == "" || t.ID < after) && from <= t.Created && t.Created <= to {
			page = append(page, t)
		}
	}
	return answer{http.StatusOK, encode(map[string]any{
		"object": "list", "url": "/v1/transfers", "has_more": len(page) > limit, "data": page[:min(len(page), limit)],
	})}
}

func number(form url.Values, name string) int64 {
	n, _ := strconv.ParseInt(form.Get(name), 10, 64)
	return n
}
