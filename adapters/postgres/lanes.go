package postgres

import (
	"slices"
	"sync"
	"time"

	"github.com/sendonce/sendonce/domain"
)

const (
	maxBatch = 256
	// fullEnough is a batch whose rows cost more than its statements do.
	fullEnough = 24
	// stall is when a slow transaction stops counting as a lane, so that others go round it.
	stall = 100 * time.Millisecond
	// linger is how long a goroutine that has run a batch waits for another.
	linger = 10 * time.Millisecond
)

func (u *UnitOfWork) enqueue(jobs ...*job) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.queue = append(u.queue, jobs...)
	u.fillLanes()
}

// runAlone runs a job on the caller's goroutine if there is no other work, which saves
// two handovers between threads. It reports whether it did.
func (u *UnitOfWork) runAlone(j *job) bool {
	u.mu.Lock()
	if u.running > 0 || len(u.queue) > 0 {
		u.mu.Unlock()
		return false
	}
	batch := []*job{j}
	u.enterLane(batch)
	u.mu.Unlock()
	u.runLane(batch)
	return true
}

// fillLanes starts a batch on each free lane. The caller holds mu.
func (u *UnitOfWork) fillLanes() {
	// Beside a running batch, a smaller one would spend more on its statements than it gains by not waiting.
	for u.freeLanes > 0 && len(u.queue) >= min(u.running, fullEnough) {
		batch := u.takeBatch()
		if len(batch) == 0 {
			return
		}
		u.enterLane(batch)
		select {
		case u.lingering <- batch:
		default:
			go u.runLanes(batch)
		}
	}
}

// runLanes runs a batch, and others while they keep coming. A new goroutine for each would have to grow its stack again.
func (u *UnitOfWork) runLanes(batch []*job) {
	for {
		u.runLane(batch)
		select {
		case batch = <-u.lingering:
		case <-time.After(linger):
			return
		}
	}
}

// takeBatch takes the queued jobs whose customers no lane has, and whose shards are the first one's. The caller holds mu.
func (u *UnitOfWork) takeBatch() (batch []*job) {
	// A job that waits for one customer keeps its place with its others, or two busy lanes could starve it.
	promised := map[domain.CustomerID]bool{}
	taken := func(c domain.CustomerID) bool { return u.inLane[c] || promised[c] }
	var used capacity
	u.queue = slices.DeleteFunc(u.queue, func(j *job) bool {
		if used.full() {
			return false
		}
		if slices.ContainsFunc(j.customers, taken) {
			for _, customer := range j.customers {
				promised[customer] = true
			}
			return false
		}
		if len(batch) > 0 && !slices.Equal(j.shards, batch[0].shards) {
			return false
		}
		batch = append(batch, j)
		used.take(j)
		return true
	})
	return batch
}

// enterLane needs mu held.
func (u *UnitOfWork) enterLane(batch []*job) {
	u.freeLanes--
	u.running += len(batch)
	for _, j := range batch {
		for _, customer := range j.customers {
			u.inLane[customer] = true
		}
	}
}

func (u *UnitOfWork) runLane(batch []*job) {
	leave := sync.OnceFunc(func() { u.leaveLane(batch) })
	defer time.AfterFunc(stall, leave).Stop()
	blocked := u.commit(batch, nil)
	leave()
	u.park(blocked)
}

func (u *UnitOfWork) leaveLane(batch []*job) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.freeLanes++
	u.running -= len(batch)
	for _, j := range batch {
		for _, customer := range j.customers {
			delete(u.inLane, customer)
		}
	}
	u.fillLanes()
}
