// Package stats has the measures of a study. One that its data leave undefined is NaN.
package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

// resamples is how often data are drawn anew or shuffled.
const resamples = 10_000

// Quantile interpolates between sorted values as NumPy and R do. Neither of gonum's two rules gives the usual median.
func Quantile(sorted []float64, p float64) float64 {
	return interpolate(len(sorted), p, func(i int) float64 { return sorted[i] })
}

func interpolate(n int, p float64, at func(int) float64) float64 {
	if n == 0 {
		return math.NaN()
	}
	whole, part := math.Modf(p * float64(n-1))
	low := at(int(whole))
	return low + part*(at(min(int(whole)+1, n-1))-low)
}

// Interval is a 95% percentile interval of the bootstrap.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func bootstrap(seed uint64, estimate func(*rand.Rand) float64) Interval {
	random, estimates := rand.New(rand.NewPCG(seed, 0)), make([]float64, resamples)
	for i := range estimates {
		estimates[i] = estimate(random)
	}
	slices.Sort(estimates)
	return Interval{Quantile(estimates, 0.025), Quantile(estimates, 0.975)}
}

// MeanInterval brackets the mean of values.
func MeanInterval(values []float64, seed uint64) Interval {
	return bootstrap(seed, func(random *rand.Rand) (sum float64) {
		for range values {
			sum += values[random.IntN(len(values))]
		}
		return sum / float64(len(values))
	})
}

// MedianInterval brackets the median of sorted values.
func MedianInterval(sorted []float64, seed uint64) Interval {
	return bootstrap(seed, resampledMedian(sorted))
}

// DifferenceInterval brackets the median of a less that of b. Both are sorted.
func DifferenceInterval(a, b []float64, seed uint64) Interval {
	medianA, medianB := resampledMedian(a), resampledMedian(b)
	return bootstrap(seed, func(random *rand.Rand) float64 { return medianA(random) - medianB(random) })
}

// resampledMedian counts how often each value is drawn, which saves sorting each resample.
func resampledMedian(sorted []float64) func(*rand.Rand) float64 {
	drawn := make([]int, len(sorted))
	at := func(rank int) float64 {
		i := 0
		for ; rank >= drawn[i]; i++ {
			rank -= drawn[i]
		}
		return sorted[i]
	}
	return func(random *rand.Rand) float64 {
		clear(drawn)
		for range sorted {
			drawn[random.IntN(len(sorted))]++
		}
		return interpolate(len(sorted), 0.5, at)
	}
}

// Share is so many of so many.
type Share struct {
	Part  int `json:"part"`
	Whole int `json:"whole"`
}

// Plus pools two shares.
func (s Share) Plus(other Share) Share { return Share{s.Part + other.Part, s.Whole + other.Whole} }

// Rate is from 0 to 1.
func (s Share) Rate() float64 { return float64(s.Part) / float64(s.Whole) }

// RateInterval brackets the pooled rate of shares, none of which is empty. It draws whole shares, since the catches
// of one change are not independent.
func RateInterval(shares []Share, seed uint64) Interval {
	return bootstrap(seed, func(random *rand.Rand) float64 {
		var pooled Share
		for range shares {
			pooled = pooled.Plus(shares[random.IntN(len(shares))])
		}
		return pooled.Rate()
	})
}
