//go:build go1.21

package shim

import (
	"reflect"
	"sync"
	"sync/atomic"
)

// Active is the number of the mutant that is switched on, or 0.
var Active = order.Active

var marks = make([]atomic.Bool, order.Slots)

// Hit marks a slot: a mutant's, or a branch's. It returns 1, so that it can stand in a condition.
func Hit(slot uint64) int {
	if order.Guided && !marks[slot].Load() {
		marks[slot].Store(true)
	}
	return 1
}

// Try marks a slot, and the next one too if a mutated condition differs from the original, or panics. It returns 1.
func Try(slot uint64, differs func() bool) (one int) {
	if order.Guided && !marks[slot+1].Load() {
		same := false
		defer func() {
			if _ = recover(); !same {
				Hit(slot + 1)
			}
			one = Hit(slot)
		}()
		same = !differs()
	}
	return 1
}

func takeMarks() (slots []int) {
	for slot := range marks {
		if marks[slot].Load() {
			marks[slot].Store(false)
			slots = append(slots, slot)
		}
	}
	return slots
}

// Bounds on the operands that are kept of each side of a comparison.
const (
	lastOperands = 3
	mostOperands = 2000
	mostSought   = 24
)

var operands struct {
	sync.Mutex
	last   map[int][]*node
	counts map[int]int
}

// Operand stands around one side of a comparison.
func Operand[T any](side int, operand T) T {
	if order.Guided {
		noteOperand(side, operand)
	}
	return operand
}

func noteOperand(side int, operand any) {
	operands.Lock()
	defer operands.Unlock()
	if operands.last == nil {
		operands.last, operands.counts = map[int][]*node{}, map[int]int{}
	}
	if operands.counts[side]++; operands.counts[side] > mostOperands {
		return
	}
	v := reflect.ValueOf(operand)
	n := scalar(v)
	if n == nil {
		n = &node{Kind: "list"}
		if v.Kind() == reflect.Map && v.Len() <= longestList {
			for _, key := range sortedKeys(v)[:min(v.Len(), mostSought)] {
				n.Items = append(n.Items, scalar(key))
			}
		}
		for i := 0; v.Kind() == reflect.Slice && i < min(v.Len(), mostSought); i++ {
			n.Items = append(n.Items, scalar(v.Index(i)))
		}
	}
	last := operands.last[side]
	operands.last[side] = append(last[max(0, len(last)+1-lastOperands):], n)
}

func takeOperands() map[int][]*node {
	operands.Lock()
	defer operands.Unlock()
	last := operands.last
	operands.last = nil
	return last
}
