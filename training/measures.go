package main

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/diffcatch/diffcatch/internal/rank"
)

// ordered sorts examples as a report would. With no weights, that leaves them in the order of the source.
func ordered(examples []example, w rank.Weights) []example {
	return slices.SortedStableFunc(slices.Values(examples), func(a, b example) int {
		return cmp.Compare(w.Score(b.features), w.Score(a.features))
	})
}

func countClosed(examples []example) (n float64) {
	for _, e := range examples {
		n += oneIf(e.closed)
	}
	return n
}

// auc is the chance that a closed example comes before an open one.
func auc(list []example) float64 {
	var closedSoFar, rightPairs float64
	for _, e := range list {
		if closedSoFar += oneIf(e.closed); !e.closed {
			rightPairs += closedSoFar
		}
	}
	return rightPairs / (closedSoFar * (float64(len(list)) - closedSoFar))
}

// glance is how many survivors a reader looks at.
const glance = 3

// firstFew is the share of closed examples among the first few of a file, in the mean over the files where order can matter.
// It is NaN if there is none.
func firstFew(list []example) float64 {
	files := map[string][]example{}
	for _, e := range list {
		files[e.path] = append(files[e.path], e)
	}
	var shares []float64
	for _, file := range files {
		if closed := countClosed(file); len(file) > glance && closed > 0 && closed < float64(len(file)) {
			shares = append(shares, countClosed(file[:glance])/glance)
		}
	}
	slices.Sort(shares) // A sum depends on its order.
	return stat.Mean(shares, nil)
}
