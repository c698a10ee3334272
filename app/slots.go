package app

import (
	"context"
	"sync"
	"time"
)

// slotPool runs a bounded number of tasks at once, for one caller. A slot keeps its
// goroutine, because a new one for each task would have to grow its stack again.
type slotPool struct {
	// busy counts the tasks that have started and are not yet known to have ended.
	busy, goroutines int
	tasks            chan func()
	ended            chan struct{}
	running          sync.WaitGroup
}

func newSlotPool(size int) *slotPool {
	return &slotPool{tasks: make(chan func(), size), ended: make(chan struct{}, size)}
}

// free is how many tasks may start now.
func (p *slotPool) free() int {
	for ; len(p.ended) > 0; p.busy-- {
		<-p.ended
	}
	return cap(p.tasks) - p.busy
}

// start runs a task in a free slot.
func (p *slotPool) start(task func()) {
	if p.busy++; p.busy > p.goroutines {
		p.goroutines++
		p.running.Go(func() {
			for task := range p.tasks {
				task()
				p.ended <- struct{}{}
			}
		})
	}
	p.tasks <- task
}

// await returns when no more than mostBusy slots are in use, or the patience or ctx has run out.
func (p *slotPool) await(ctx context.Context, mostBusy int, patience time.Duration) {
	for giveUp := time.After(patience); p.busy > mostBusy; p.busy-- {
		select {
		case <-p.ended:
		case <-giveUp:
			return
		case <-ctx.Done():
			return
		}
	}
}

// close waits for the tasks that have started.
func (p *slotPool) close() {
	close(p.tasks)
	p.running.Wait()
}
