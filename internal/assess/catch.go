// Package assess decides which weak catches are worth a question: by rules, by models, and by what the author has answered.
package assess

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
	"github.com/diffcatch/diffcatch/internal/witness/probe"
)

// The statuses of a catch.
const (
	Asked     = "asked"
	Dismissed = "dismissed"
)

// Catch is a behaviour that the parent has and the child has not. Its JSON form is described in docs/catch.md.
type Catch struct {
	ID string `json:"id"`
	// Path, Line and Code are the changed line that is to blame, and Function holds it.
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Code     string `json:"code"`
	Function string `json:"function"`
	Symbol   string `json:"symbol"`
	Question string `json:"question"`
	// Subject, Before and After make up the question: "page_count(20, 10)", "returned 2", "returns 3".
	Subject string      `json:"subject"`
	Before  string      `json:"before"`
	After   string      `json:"after"`
	Kind    value.Shift `json:"kind"`
	// Detail tells catches of one kind and line apart.
	Detail   string `json:"detail,omitempty"`
	Workflow string `json:"workflow"`
	// Inputs counts those that showed it.
	Inputs int `json:"inputs"`

	Status      string   `json:"status"`
	DismissedBy string   `json:"dismissed_by,omitempty"`
	Answer      Verdict  `json:"answer,omitempty"`
	Score       float64  `json:"score"`
	Reasons     []Reason `json:"reasons"`

	File   string `json:"file"`
	Target string `json:"target"`
	// Verified is set once the test has passed on the parent and failed on the child, with Trace for its message.
	Verified bool   `json:"verified"`
	Trace    string `json:"trace"`

	Test string `json:"-"`
	// Probe is nil if a test showed it, and not the prober.
	Probe *value.Value `json:"-"`
	Facts `json:"-"`
}

// Reason is what one assessor has to say.
type Reason struct {
	Assessor string `json:"assessor"`
	// Effect is "dismisses", or how the score is changed, as in "+1.0" and "×0.4".
	Effect   string `json:"effect"`
	Evidence string `json:"evidence"`
}

// Facts is what running has shown of a catch.
type Facts struct {
	// Was and Now are the two values. Either is nil if it is missing, or not known.
	Was, Now *value.Value
	// Source is the code that makes the calls: the subject, or a test that was written by hand or by a model.
	Source string
	// Removed and Added are the edited lines of the function that is to blame.
	Removed, Added []string
	probe.Traits
	// HasPublicWay is set if the change can be reached without a private name.
	HasPublicWay bool

	// Each of these is evidence, or "". Pinned names a test or example of the change that shows this difference,
	// PinnedNearby one that shows another in the same code, and PinnedOtherwise one there that cannot account for this.
	Pinned, PinnedNearby, PinnedOtherwise, Signature, Unsteady string
}

// Identify gives the catch an id that holds no position and no input, so that it outlasts a rebase and another search.
func (c *Catch) Identify() {
	sum := sha256.Sum256([]byte(strings.Join([]string{c.Path, c.Function, strings.Join(strings.Fields(c.Code), " "), string(c.Kind), c.Detail}, "\x00")))
	c.ID = "c" + hex.EncodeToString(sum[:4])[1:]
}

// Statement says what differs, without asking.
func (c *Catch) Statement() string { return c.Subject + " " + c.Before + " and now " + c.After + "." }

// Phrase puts the question together.
func (c *Catch) Phrase() { c.Question = c.Statement() + " Is that expected?" }

// Beside takes note of another difference in the same code, if the change pins that.
func (c *Catch) Beside(other *Catch) {
	// A new wording, or a name that is gone, says nothing of what the code is now meant to do.
	if other.Pinned == "" || c.Pinned != "" || other.Kind == value.Reworded || other.Kind == value.Retyped || other.Kind == value.Crashes && other.Probe == nil {
		return
	}
	// To accept or refuse more does not call for another result where there was one and still is.
	if evidence := "the same code differs on purpose: " + other.Pinned; other.Probe != nil && other.isAboutError() && !c.isAboutError() {
		c.PinnedOtherwise = cmp.Or(c.PinnedOtherwise, evidence)
	} else {
		c.PinnedNearby = cmp.Or(c.PinnedNearby, evidence)
	}
}

// isBreakdown reports whether it is of a kind that no change is meant to bring.
func (c *Catch) isBreakdown() bool { return c.Kind == value.Crashes || c.Kind == value.Hangs }

// failure is the child's error, as far as it is known.
func (c *Catch) failure() string {
	if c.Now.IsError() {
		return c.Now.Type + ": " + c.Now.Text
	}
	return c.Trace
}

var identifier = lazy.Regexp(`[\pL_][\pL\pN_]*`)

func hasWord(text, word string) bool {
	return slices.Contains(identifier.FindAllString(text, -1), word)
}

// Change is what is known of a change as a whole.
type Change struct {
	Intent
	// Added has the lines that it adds to the code.
	Added string
}
