package assess

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// The assessors. Each model of the ensemble also rates under its own name.
const (
	Rules            = "rules"
	TokenProbability = "token probability"
	BucketMedian     = "bucket median"
)

// Grounds for dismissing a catch. Saved studies hold these words, and those below.
const (
	SameCause = "same cause"
	NoTest    = "no test"
	Answered  = "answered"
)

const belowBar = "its score is below"

var bucketNames = []string{"low", "medium", "high"}

// noRules dismiss a catch without a view on whether it is a bug.
var noRules = []string{Outranked, SameCause, NoTest, Answered}

// Ratings gives each assessor's view of a catch: above 0 for a bug and below for none. It is read back from the reasons,
// in which a model's rating r scales the score by 2^r. That of the rules is the same logarithm of the rest.
func Ratings(reasons []Reason) map[string]float64 {
	const lowest = -10
	given, score := map[string]float64{}, 1.0
	for _, reason := range reasons {
		number, _ := strconv.ParseFloat(strings.TrimPrefix(reason.Effect, "×"), 64)
		switch bucket := slices.Index(bucketNames, reason.Effect); {
		case bucket >= 0:
			given[reason.Assessor] = float64(bucket - 1)
		case number > 0 && (reason.Assessor == TokenProbability || reason.Assessor == BucketMedian):
			given[reason.Assessor] = math.Log2(number)
		case strings.HasPrefix(reason.Effect, "+"):
			score += number
		case strings.HasPrefix(reason.Effect, "×"):
			score *= number
		// A score below the bar is the work of all assessors, and is counted above.
		case !slices.Contains(noRules, reason.Assessor) && !strings.HasPrefix(reason.Evidence, belowBar):
			score = 0
		}
	}
	given[Rules] = max(math.Log2(score), lowest)
	return given
}
