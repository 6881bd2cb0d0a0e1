package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/diffcatch/diffcatch/internal/rank"
)

// The penalties are the inverse variances of normal priors. They were set before any example was seen, and not tuned.
const (
	featurePenalty = 4
	offsetPenalty  = 0.1
)

// fit finds the weights of a logistic model by Newton's method. Each project has an offset for the survivors that its
// tests run and one for the rest. Those are dropped, since how many tests a project went on to write says nothing of their order.
func fit(projects []project) (rank.Weights, error) {
	columns, features := map[string]int{}, map[string]int{}
	var penalties []float64
	column := func(name string, penalty float64) int {
		if _, known := columns[name]; !known {
			columns[name], penalties = len(penalties), append(penalties, penalty)
		}
		return columns[name]
	}
	var rows []row
	for _, p := range projects {
		for _, e := range p.examples {
			r := row{[]int{column(fmt.Sprint(p.name, " ", e.isReached()), offsetPenalty)}, e.closed}
			for _, feature := range e.features {
				if feature != rank.Unreached {
					features[feature] = column(feature, featurePenalty)
					r.ones = append(r.ones, features[feature])
				}
			}
			rows = append(rows, r)
		}
	}
	solution, err := solve(rows, penalties)
	if err != nil {
		return nil, err
	}
	weights := rank.Weights{}
	for feature, at := range features {
		if rounded := math.Round(solution[at]*100) / 100; rounded != 0 {
			weights[feature] = rounded
		}
	}
	return weights, nil
}

// row lists the columns that are 1. The others are 0.
type row struct {
	ones     []int
	positive bool
}

func solve(rows []row, penalties []float64) ([]float64, error) {
	const mostSteps, settled = 50, 1e-9
	n := len(penalties)
	weights := make([]float64, n)
	for range mostSteps {
		gradient, hessian := floats.MulTo(make([]float64, n), penalties, weights), mat.DenseCopyOf(mat.NewDiagDense(n, penalties))
		for _, r := range rows {
			logOdds := 0.0
			for _, i := range r.ones {
				logOdds += weights[i]
			}
			chance := 1 / (1 + math.Exp(-logOdds))
			for _, i := range r.ones {
				gradient[i] += chance - oneIf(r.positive)
				for _, j := range r.ones {
					hessian.Set(i, j, hessian.At(i, j)+chance*(1-chance))
				}
			}
		}
		var step mat.VecDense
		if err := step.SolveVec(hessian, mat.NewVecDense(n, gradient)); err != nil {
			return nil, err
		}
		if floats.Sub(weights, step.RawVector().Data); step.Norm(2) < settled {
			return weights, nil
		}
	}
	return nil, fmt.Errorf("the weights had not settled after %d steps", mostSteps)
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
