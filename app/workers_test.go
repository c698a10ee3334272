package app_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/app"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/domaintest"
	"github.com/sendonce/sendonce/ports"
	"github.com/sendonce/sendonce/ports/fakes"
)

func noChore(context.Context) (bool, error) { return false, nil }

// workFor runs the workers on the tasks made so far, for a span of the test's fake time. It runs meanwhile beside them, to their end.
func (f *fixture) workFor(span time.Duration, slots int, meanwhile ...func()) *fakes.OutboxMock {
	var mu sync.Mutex
	tasks := slices.Clone(f.world.Recorded.Tasks)
	for i := range tasks {
		tasks[i].Serial, tasks[i].Due = int64(i), time.Now()
	}
	clock := time.Now()
	inMemory := f.work.DoFunc
	f.work.DoFunc = func(ctx context.Context, work domain.Work) (domain.Decision, error) {
		mu.Lock()
		f.world.Advance(time.Since(clock))
		clock = time.Now()
		mu.Unlock()
		return inMemory(ctx, work)
	}
	var others sync.WaitGroup
	defer others.Wait()
	for _, other := range meanwhile {
		others.Go(other)
	}
	outbox := &fakes.OutboxMock{
		WakeupsFunc: func(domain.Queue) <-chan struct{} { return nil },
		LeaseFunc: func(_ context.Context, queue domain.Queue, limit int, lease time.Duration) (leased []domain.Task, _ error) {
			mu.Lock()
			defer mu.Unlock()
			for _, oldest := range slices.SortedStableFunc(slices.Values(tasks), func(a, b domain.Task) int { return a.Due.Compare(b.Due) }) {
				if task := &tasks[oldest.Serial]; task.Queue == queue && !task.Due.After(time.Now()) && len(leased) < limit {
					task.Due, task.Tries = time.Now().Add(lease), task.Tries+1
					leased = append(leased, *task)
				}
			}
			return leased, nil
		},
		FinishFunc: func(_ context.Context, turns []ports.TaskResult) error {
			mu.Lock()
			defer mu.Unlock()
			for _, turn := range turns {
				if tasks[turn.Task.Serial].Due = time.Now().Add(turn.Wait); turn.Wait == 0 {
					tasks[turn.Task.Serial].Queue = "finished"
				}
			}
			return nil
		},
	}
	ctx, cancel := context.WithTimeout(f.t.Context(), span)
	defer cancel()
	(&app.Workers{Service: f.Service, Outbox: outbox, Housekeeper: &fakes.HousekeeperMock{PurgeFunc: noChore, EvictFunc: noChore, PublishFunc: noChore, TickFunc: noChore}, Slots: slots, Log: zap.NewNop()}).Run(ctx)
	return outbox
}

type answerFunc = func(context.Context, domain.Payout) (domain.PayoutReport, error)

func answering(state domain.PayoutState) answerFunc {
	return func(context.Context, domain.Payout) (domain.PayoutReport, error) {
		return domain.PayoutReport{State: state}, nil
	}
}

func newPayer(terms domain.ProviderTerms, send, lookup answerFunc) *fakes.PayoutProviderMock {
	return &fakes.PayoutProviderMock{TermsFunc: func() domain.ProviderTerms { return terms }, SendFunc: send, LookupFunc: lookup}
}

var deduplicating = domain.ProviderTerms{DedupWindow: domain.Forever}

func (f *fixture) sendMany(n int) {
	for i := range n {
		f.mustSend(domain.Key(fmt.Sprint(i)), 1)
	}
}

func (f *fixture) countStatus(status domain.Status) (n int) {
	for _, transfer := range domaintest.All(f.world, domain.Transfers) {
		if transfer.Status == status {
			n++
		}
	}
	return n
}

func TestAnUnansweredSendIsLookedUpAndNeverRefunded(t *testing.T) {
	for name, send := range map[string]answerFunc{
		"a timeout": func(ctx context.Context, _ domain.Payout) (domain.PayoutReport, error) {
			<-ctx.Done()
			return domain.PayoutReport{}, ctx.Err()
		},
		"a panic": func(context.Context, domain.Payout) (domain.PayoutReport, error) { panic("a bug") },
		"an error beside a report": func(context.Context, domain.Payout) (domain.PayoutReport, error) {
			return domain.PayoutReport{State: domain.PayoutFailed}, errors.New("garbage")
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				payer := newPayer(deduplicating, send, answering(domain.PayoutPaid))
				f := newFixture(t, payer)
				id := f.mustSend("k", 100)
				f.workFor(time.Minute, 1)
				if status, sends := f.world.Transfer(id).Status, len(payer.SendCalls()); status != domain.Paid || sends != 1 {
					t.Errorf("the transfer is %s after %d sends", status, sends)
				}
				f.wantAvailable("alice", 900)
			})
		})
	}
}

func TestNoCallIsMadeWithoutACommittedAttemptOrAfterItsDeadline(t *testing.T) {
	for name, spoil := range map[string]func() error{
		"the commit is not confirmed": func() error { return ports.ErrUnavailable },
		"the process stalls":          func() error { time.Sleep(11 * time.Second); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				payer := newPayer(deduplicating, answering(domain.PayoutPaid), answering(domain.PayoutNotFound))
				f := newFixture(t, payer)
				f.mustSend("k", 100)
				f.work.DoFunc = func(_ context.Context, work domain.Work) (domain.Decision, error) {
					decision, _ := f.world.Do(work)
					return decision, spoil()
				}
				f.workFor(time.Minute, 1)
				if calls := len(payer.SendCalls()) + len(payer.LookupCalls()); calls > 0 || len(f.work.DoCalls()) < 3 {
					t.Errorf("%d calls were made in %d units of work", calls, len(f.work.DoCalls()))
				}
			})
		})
	}
}

func TestATaskBacksOffOnlyWhenWaitingCouldHelp(t *testing.T) {
	const trouble = 10 * time.Minute
	for name, c := range map[string]struct {
		cause         error
		paidWithin    time.Duration
		mostDecisions int
	}{
		"the database is unavailable": {cause: ports.ErrUnavailable, paidWithin: 6 * time.Second, mostDecisions: 200},
		"the customer is locked":      {cause: ports.ErrBusy, paidWithin: 6 * time.Second, mostDecisions: 200},
		"a row fails its seal":        {cause: errors.Join(ports.ErrUnavailable, ports.ErrSealed), paidWithin: domain.MaxBackoff, mostDecisions: 20},
		"the decision fails":          {cause: errors.New("a bug"), paidWithin: domain.MaxBackoff, mostDecisions: 20},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				payer := newPayer(deduplicating, answering(domain.PayoutPaid), nil)
				f := newFixture(t, payer)
				id := f.mustSend("k", 100)
				working, endsAt := f.work.DoFunc, time.Now().Add(trouble)
				f.work.DoFunc = func(ctx context.Context, work domain.Work) (domain.Decision, error) {
					if time.Now().Before(endsAt) {
						return domain.Decision{}, c.cause
					}
					return working(ctx, work)
				}
				f.workFor(trouble+c.paidWithin, 1)
				status, sends, decisions := f.world.Transfer(id).Status, len(payer.SendCalls()), len(f.work.DoCalls())
				if status != domain.Paid || sends != 1 || decisions > c.mostDecisions {
					t.Errorf("the transfer is %s after %d sends and %d units of work", status, sends, decisions)
				}
				f.wantAvailable("alice", 900)
			})
		})
	}
}

func TestStoppingSeesCallsThroughAndSlotsCapThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := func(ctx context.Context, _ domain.Payout) (domain.PayoutReport, error) {
			time.Sleep(5 * time.Second)
			return domain.PayoutReport{State: domain.PayoutPaid}, ctx.Err()
		}
		f := newFixture(t, newPayer(deduplicating, slow, nil))
		f.sendMany(10)
		f.workFor(time.Second, 4)
		if paid, pending := f.countStatus(domain.Paid), f.countStatus(domain.Pending); paid != 4 || pending != 6 {
			t.Errorf("%d are paid and %d pending, want 4 and 6", paid, pending)
		}
	})
}

func TestABusyQueueLeasesAndFinishesManyTasksAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int64
		uneven := func(context.Context, domain.Payout) (domain.PayoutReport, error) {
			time.Sleep(50*time.Millisecond + time.Duration(calls.Add(1)%256)*100*time.Microsecond)
			return domain.PayoutReport{State: domain.PayoutPaid}, nil
		}
		f := newFixture(t, newPayer(deduplicating, uneven, nil))
		f.sendMany(1000)
		outbox := f.workFor(400*time.Millisecond, 256)
		paid, leases, finishes := f.countStatus(domain.Paid), len(outbox.LeaseCalls()), len(outbox.FinishCalls())
		if paid != 1000 || calls.Load() != 1000 || leases > 50 || finishes > 50 {
			t.Errorf("%d of 1000 are paid, by %d calls, %d leases and %d finishes", paid, calls.Load(), leases, finishes)
		}
		f.wantAvailable("alice", 0)
	})
}

func TestAProviderIsSparedCallsThatItCannotTake(t *testing.T) {
	down := func(context.Context, domain.Payout) (domain.PayoutReport, error) {
		return domain.PayoutReport{}, errors.New("down")
	}
	throttled := func(context.Context, domain.Payout) (domain.PayoutReport, error) {
		return domain.PayoutReport{State: domain.PayoutDeferred, RetryAfter: 20 * time.Second}, nil
	}
	for _, c := range []struct {
		name      string
		perSecond float64
		atFirst   answerFunc
		mostCalls int64
	}{
		{name: "rate limit", perSecond: 2, atFirst: answering(domain.PayoutPaid), mostCalls: 22},
		{name: "429", atFirst: throttled, mostCalls: 1},
		{name: "empty float", atFirst: answering(domain.PayoutUnfunded), mostCalls: 2},
		{name: "breaker", atFirst: down, mostCalls: 30},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				var early atomic.Int64
				after := func(state domain.PayoutState) answerFunc {
					return func(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
						if time.Since(began) < 10*time.Second {
							early.Add(1)
							return c.atFirst(ctx, p)
						}
						return answering(state)(ctx, p)
					}
				}
				terms := domain.ProviderTerms{DedupWindow: domain.Forever, CallsPerSecond: c.perSecond}
				f := newFixture(t, newPayer(terms, after(domain.PayoutPaid), after(domain.PayoutNotFound)))
				f.sendMany(60)
				f.workFor(2*time.Minute, 1)
				if calls, paid := early.Load(), f.countStatus(domain.Paid); calls > c.mostCalls || paid != 60 {
					t.Errorf("%d calls in the first ten seconds, and %d of 60 paid in the end", calls, paid)
				}
				f.wantAvailable("alice", 940)
			})
		})
	}
}

func TestARunOfBadPayoutsDoesNotKeepTheBreakerOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := func(_ context.Context, p domain.Payout) (domain.PayoutReport, error) {
			if p.Amount.Minor == 1 {
				return domain.PayoutReport{State: domain.PayoutDeferred}, nil
			}
			return domain.PayoutReport{State: domain.PayoutPaid}, nil
		}
		f := newFixture(t, newPayer(deduplicating, send, answering(domain.PayoutNotFound)))
		f.sendMany(100)
		good := f.mustSend("good", 100)
		f.workFor(20*time.Second, 50)
		if status := f.world.Transfer(good).Status; status != domain.Paid {
			t.Errorf("the good payout is %s", status)
		}
	})
}
