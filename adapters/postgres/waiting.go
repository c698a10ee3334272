package postgres

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// slotWait is how long parked jobs wait for a connection before they try a shared lane again.
const slotWait = 50 * time.Millisecond

// park sets blocked jobs aside. However many wait for one customer, they share one connection.
func (u *UnitOfWork) park(blocked []*job) {
	if len(blocked) == 0 {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, j := range u.stillPatient(blocked) {
		customer := *j.blockedOn
		known := slices.Contains(j.customers, customer)
		if u.findCustomers(j); !known {
			// One of our own lanes may have that customer, and the queue waits for those more cheaply.
			u.queue = append(u.queue, j)
			continue
		}
		j.timesParked++
		if _, waiting := u.parked[customer]; !waiting {
			go u.await(customer)
		}
		u.parked[customer] = append(u.parked[customer], j)
	}
	u.fillLanes()
}

func (u *UnitOfWork) stillPatient(jobs []*job) []*job {
	now := time.Now()
	return slices.DeleteFunc(jobs, func(j *job) bool {
		expired := now.After(j.giveUpAt)
		if expired {
			u.fail(j, ports.ErrBusy)
		}
		return expired
	})
}

// await queues for a customer's lock in the database, so that a customer who is
// hot on another instance too gets turns here, and still in batches.
func (u *UnitOfWork) await(customer domain.CustomerID) {
	for more := true; more; {
		var slot bool
		select {
		case u.waitSlots <- struct{}{}:
			slot = true
		case <-time.After(slotWait):
		}
		batch := u.unpark(customer)
		if slot {
			blocked := u.commit(batch, toAwait(customer, batch))
			<-u.waitSlots
			u.park(blocked)
		} else {
			// Other customers are stuck in every slot, and this one may be free by now.
			u.enqueue(batch...)
		}
		more = u.keepWaiting(customer)
	}
}

// toAwait lists the customers to wait for. At first a job waits only for the one who blocked it, so that a
// stuck customer ties up nobody else. If it is blocked again it waits for all of its customers: two
// instances that each got one of a pair and skipped the other could go on so until their patience ended.
func toAwait(blocker domain.CustomerID, batch []*job) []domain.CustomerID {
	awaited := []domain.CustomerID{blocker}
	for _, j := range batch {
		if j.timesParked > 1 {
			awaited = append(awaited, j.customers...)
		}
	}
	slices.Sort(awaited)
	return slices.Compact(awaited)
}

func (u *UnitOfWork) unpark(customer domain.CustomerID) []*job {
	u.mu.Lock()
	defer u.mu.Unlock()
	jobs := u.parked[customer]
	var used capacity
	var batch, left []*job
	for _, j := range jobs {
		if used.full() || !slices.Equal(j.shards, jobs[0].shards) {
			left = append(left, j)
		} else {
			batch = append(batch, j)
			used.take(j)
		}
	}
	u.parked[customer] = u.stillPatient(left)
	return batch
}

func (u *UnitOfWork) keepWaiting(customer domain.CustomerID) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.parked[customer]) > 0 {
		return true
	}
	delete(u.parked, customer)
	return false
}
