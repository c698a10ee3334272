package domain

import (
	"errors"
	"time"
)

// Response is an answer as its caller will see it. The domain never looks inside.
type Response struct {
	Status int
	Body   []byte
}

// Renderer words a command's outcome. Both functions are pure.
type Renderer[R any] struct {
	Result  func(R) Response
	Refusal func(*Refusal) Response
}

// ClaimRef names one use of a key.
type ClaimRef struct {
	Key       ID
	Operation Operation
}

// Claim binds a key to the request that first used it, and to its answer.
type Claim struct {
	ClaimRef
	Fingerprint Fingerprint
	// Response has no body once it is purged.
	Response  Response
	ExpiresAt time.Time
	// Lasting claims lose only their body when they expire. Others are deleted.
	Lasting bool
}

// Outcome is a row of the outcome table.
type Outcome string

// What can become of a request with a key.
const (
	OutcomeNew      Outcome = "new"
	OutcomeReplayed Outcome = "replayed"
	OutcomeReused   Outcome = "reused"
	// OutcomeInProgress is the unit of work's to find: the key's turn did not come in time.
	OutcomeInProgress Outcome = "in_progress"
)

// recaller is a command whose success binds its key for good. Recall gives its
// result as things stand now, for when the stored response is gone.
type recaller[R any] interface {
	Recall(*Draft) R
}

// Once prepares a command for a unit of work, under the outcome table.
func Once[R any](request Request, command KeyedCommand[R], render Renderer[R]) (Needs, DecideFunc) {
	operation, fingerprint := command.Identity()
	needs, decide := Plan(request, command)
	ref := ClaimRef{Key: request.KeyID, Operation: operation}
	needs.Claim = ref
	recall, binds := command.(recaller[R])

	return needs, func(snapshot *Snapshot) (Decision, error) {
		switch claim, claimed := snapshot.Claim(ref); {
		case claimed && claim.Fingerprint != fingerprint:
			return Decision{Outcome: OutcomeReused}, nil
		case claimed && claim.Response.Body == nil && binds:
			present := recall.Recall(&Draft{Request: request, Snapshot: snapshot})
			return Decision{Outcome: OutcomeReplayed, Response: render.Result(present)}, nil
		case claimed:
			return Decision{Outcome: OutcomeReplayed, Response: claim.Response}, nil
		}

		decision, err := decide(snapshot)
		refusal, refused := errors.AsType[*Refusal](err)
		switch {
		case refused:
			decision.Response = render.Refusal(refusal)
		case err != nil:
			return Decision{}, err
		default:
			result, _ := decision.Result.(R)
			decision.Response = render.Result(result)
		}
		decision.Outcome = OutcomeNew
		decision.Changes.Claims = []Claim{{
			ClaimRef:    ref,
			Fingerprint: fingerprint,
			Response:    decision.Response,
			ExpiresAt:   snapshot.Now.Add(request.Retention),
			Lasting:     binds && !refused && operation != opSend,
		}}
		return decision, nil
	}
}

// Claim finds what a key is bound to. A send needs no lasting claim: its
// transfer has the key's id and keeps the fingerprint.
func (s *Snapshot) Claim(ref ClaimRef) (Claim, bool) {
	claim, claimed := s.Claims[ref]
	if claimed || ref.Operation != opSend {
		return claim, claimed
	}
	transfer, sent := s.Transfers[ref.Key]
	return Claim{ClaimRef: ref, Fingerprint: transfer.Fingerprint}, sent
}

// Unrendered is the renderer for a caller who is no HTTP client: success has
// status 0 and an empty body, and a refusal has status 1 and its detail.
func Unrendered[R any]() Renderer[R] {
	return Renderer[R]{
		Result:  func(R) Response { return Response{Body: []byte{}} },
		Refusal: func(r *Refusal) Response { return Response{Status: 1, Body: []byte(r.Detail)} },
	}
}
