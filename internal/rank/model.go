package rank

import (
	_ "embed"
	"encoding/json"
	"sync"
)

// Weights add up to the logarithm of the odds that a project's later tests kill a survivor, against others of that project.
type Weights map[string]float64

//go:embed weights.json
var learned []byte

// Learned returns the weights that `go run ./training fit` wrote.
var Learned = sync.OnceValue(func() (w Weights) {
	if err := json.Unmarshal(learned, &w); err != nil {
		panic(err)
	}
	return w
})

// Rules is the order that one would write down without data. A survivor that changed a value comes before one that
// never did. Then come wrong decisions and results, then work that is left out, and last values that are off by one.
var Rules = Weights{
	NeverInfected:   -3,
	"edit:negation": 1, "edit:operand": 1, "edit:result": 1, "edit:error": 1,
	"edit:boundary": -1, "edit:number": -1,
}

// Score is higher for a survivor that is to come earlier.
func (w Weights) Score(features []string) (sum float64) {
	for _, feature := range features {
		sum += w[feature]
	}
	return sum
}
