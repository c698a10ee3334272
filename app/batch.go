package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/batches"
	"github.com/sendonce/sendonce/ports"
)

// callsAtOnce bounds the calls to screeners and providers that one batch has under way.
const callsAtOnce = 32

// SendBatch accepts every item or none, once for the batch's key and once for each item's.
func (s *Service) SendBatch(
	ctx context.Context, from Origin, intent batches.Intent, render domain.Renderer[batches.Batch], renderItem domain.Renderer[domain.Transfer],
) (Answer, error) {
	request, batch := s.request(ctx, from), batches.NewSend(intent, s.Installation, s.newSend, renderItem)
	for {
		answer, err := once(ctx, s, request, batch, render)
		undecided, stopped := errors.AsType[*batches.UndecidedError](err)
		if !stopped {
			return answer, err
		}
		if err := s.informAll(ctx, batch.Sends, undecided.Items); err != nil {
			return Answer{}, err
		}
	}
}

// ErrBatchInDoubt means that a key was not abandoned, because a restore may have lost a batch that it made.
var ErrBatchInDoubt = errors.New("the database was restored, and this key may have made a batch that was lost; " +
	"send the batch again with its items' keys, or add kind=transfer if the key is a single send's")

// Abandon closes a key to sends and batches, and says what it has made.
func (s *Service) Abandon(ctx context.Context, from Origin, kind batches.KeyKind, render domain.Renderer[batches.Abandonment]) (Answer, error) {
	abandon := batches.Abandon{Kind: kind}
	for {
		answer, err := Execute(ctx, s, from, abandon, render)
		maybeLost, stopped := errors.AsType[*batches.MaybeLostError](err)
		if !stopped {
			return answer, err
		}
		traces, err := s.batchTraces(ctx, from.Customer)
		if err != nil || !maybeLost.RuledOut(traces) {
			return Answer{}, cmp.Or(err, ErrBatchInDoubt)
		}
		abandon.Checked = maybeLost.Restore.Serial
	}
}

// batchTraces reads how far the listings are before it reads what they found.
func (s *Service) batchTraces(ctx context.Context, customer domain.CustomerID) (batches.Traces, error) {
	state, err := s.RestoreBook.Restores(ctx)
	if err != nil {
		return batches.Traces{}, err
	}
	traces, err := s.RestoreBook.BatchTraces(ctx, customer)
	traces.Listed = !slices.ContainsFunc(s.payers(), func(provider domain.ProviderName) bool {
		_, lists := capability[ports.StatementLister](s, provider)
		return lists && !state.Listed(provider)
	})
	return traces, err
}

// informAll does [Service.inform] for each send that was stopped, and gives up at the first failure.
func (s *Service) informAll(ctx context.Context, sends []domain.Send, stopped map[int]error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for i, cause := range stopped {
		group.Go(func() (err error) {
			if ctx.Err() != nil {
				return fmt.Errorf("%w: %w", ports.ErrUnavailable, ctx.Err())
			}
			// A rule is the team's code, and only a request's own goroutine is covered by the server's recovery.
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
				}
			}()
			return s.inform(ctx, &sends[i], cause)
		})
	}
	return group.Wait()
}
