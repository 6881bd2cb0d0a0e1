package outline

import (
	"math"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Claim is what an assertion says, before it is put in its context.
type Claim struct {
	Relation lang.Relation
	Negated  bool
	// Operator tells bounds and partial matches apart.
	Operator                   string
	Subject, Expected, Message *Node
	Tolerances                 map[string]float64
	Flaw                       lang.Flaw
	// Body is code that has to raise. It may hold checks of its own.
	Body *Node
}

type matcher struct {
	relation lang.Relation
	operator string
	// constant is expected by a matcher that takes no argument.
	constant string
}

// matchers has the words of unittest, testify, Jest, Chai and their like, in lower case and without assert, to or be.
var matchers = func() map[string]matcher {
	all := map[string]matcher{}
	for words, m := range map[string]matcher{
		"equal equals eq eql is same strictequal deepequal deepequals deepstrictequal equalvalues exactly listequal dictequal tupleequal " +
			"setequal sequenceequal multilineequal countequal elementsmatch jsoneq erroris arrayequal array_equal matchinlinesnapshot": {relation: lang.Equal},
		"almostequal closeto approximately indelta inepsilon allclose isclose": {relation: lang.Close},
		"in contain contains containequal include includes match matches regex regexp matchobject subset haveproperty property " +
			"startswith endswith hasprefix hassuffix matchstring containselement search": {relation: lang.Partial},
		"greater greaterthan above":                            {relation: lang.Bounded, operator: ">"},
		"greaterequal greaterthanorequal least greaterorequal": {relation: lang.Bounded, operator: ">="},
		"less lessthan below":                                  {relation: lang.Bounded, operator: "<"},
		"lessequal lessthanorequal most lessorequal":           {relation: lang.Bounded, operator: "<="},
		"isinstance instanceof typeof istype implements a an":  {relation: lang.OfType},
		"none isnone null nil undefined noerror nilerror":      {relation: lang.Equal, constant: Nil},
		"empty zero":    {relation: lang.Equal, constant: `""`},
		"defined exist": {relation: lang.Present},
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] = m
		}
	}
	return all
}()

var (
	opposites = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
	mirrors   = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<="}
	wildcard  = lazy.Regexp(`^(ANY|Anything\w*|any|anything|(object|array|string)(Containing|Matching))$`)
	errorName = lazy.Regexp(`(?i)^(got)?err(or)?\d*$`)
	expecting = lazy.Regexp(`(?i)^(want|expect|exp$)`)
)

// Matches turns a matcher's word and its operands into claims. A word that is not known makes an opaque one.
func Matches(word string, negated bool, subject, expected *Node) []Claim {
	word = strings.ToLower(word)
	if before, after, found := strings.Cut(word, "not"); found && (before == "" || before == "is") {
		word, negated = before+after, !negated
	}
	if subject == nil {
		return []Claim{{Relation: lang.Opaque, Operator: word}}
	}
	switch word {
	case "true", "truthy", "ok", "":
		return Holds(subject, negated)
	case "false", "falsy":
		return Holds(subject, !negated)
	case "len", "havelength", "length", "lengthof":
		word, subject = "equal", subject.New(Call, "", subject.New(Name, "len"), subject)
	}
	m, known := matchers[word]
	if !known {
		m = matcher{relation: lang.Opaque, operator: word}
	} else if m.constant != "" {
		expected = subject.New(Literal, m.constant)
	}
	c := Claim{Relation: m.relation, Negated: negated, Operator: m.operator, Subject: subject, Expected: expected}
	if c.Relation == lang.Equal && (expected.Is(Literal, True) || expected.Is(Literal, False)) {
		return Holds(subject, negated != (expected.Name == False))
	}
	return []Claim{c.normal()}
}

// Holds turns a condition that has to be true, or false if negated, into claims.
func Holds(n *Node, negated bool) []Claim {
	left, right := n.Kid(0), n.Kid(1)
	switch {
	case n.Is(Op, "not"):
		return Holds(left, !negated)
	case n.Is(Op, "and") && !negated, n.Is(Op, "or") && negated:
		return append(Holds(left, negated), Holds(right, negated)...)
	case n.Is(Op, "and", "or"):
		return []Claim{either(n, negated)}
	case n.Is(Op, "==", "!="):
		if left.Is(Call) && left.Last() == "Diff" && right.Is(Literal, `""`) {
			left, right = left.Arg(1), left.Arg(0)
		}
		return Matches("equal", negated != (n.Name == "!="), left, right)
	case n.Is(Op, "<", "<=", ">", ">="):
		return []Claim{Claim{Relation: lang.Bounded, Negated: negated, Operator: n.Name, Subject: left, Expected: right}.normal()}
	case n.Is(Op, "in"):
		if right.Is(List) {
			left, right = right, left
		}
		return Matches("in", negated, right, left)
	case n.Is(Op, "instanceof"):
		return Matches(n.Name, negated, left, right)
	case n.Is(Call) && matchers[strings.ToLower(n.Last())].relation >= lang.OfType && n.Arg(0) != nil:
		if n.Arg(1) == nil && left.Is(Member) {
			return Matches(n.Last(), negated, left.Kid(0), n.Arg(0))
		} else if n.Arg(1) != nil && matchers[strings.ToLower(n.Last())].constant == "" {
			claims := Matches(n.Last(), negated, n.Arg(0), n.Arg(1))
			claims[0].Tolerances = Tolerances(n)
			return claims
		}
	}
	return []Claim{{Relation: lang.Truthy, Negated: negated, Subject: n}}
}

// either is the claim that one of two things holds, which is no stronger than a bound.
func either(n *Node, negated bool) Claim {
	c := Claim{Relation: lang.Bounded, Operator: "or", Negated: negated, Subject: n}
	sides := append(Holds(n.Kid(0), negated), Holds(n.Kid(1), negated)...)
	if slices.ContainsFunc(sides, func(side Claim) bool { return side.Subject == n.Kid(0) || side.Subject == n.Kid(1) }) && len(sides) > 2 {
		return c
	} else if slices.ContainsFunc(sides, Claim.alwaysHolds) {
		c.Flaw = lang.Tautology
	}
	return c
}

// normal puts the subject first, and gives each demand one form.
func (c Claim) normal() Claim {
	isExpectation := func(n *Node) bool {
		return n.constant() || n.Last() == "approx" || !n.Is(Call) && expecting.MatchString(n.Last())
	}
	if (c.Relation == lang.Equal || c.Relation == lang.Bounded) && c.Expected != nil && isExpectation(c.Subject) && !isExpectation(c.Expected) {
		c.Subject, c.Expected, c.Operator = c.Expected, c.Subject, mirrors[c.Operator]
	}
	if c.Relation == lang.Bounded && c.Negated {
		c.Negated, c.Operator = false, opposites[c.Operator]
	}
	size, numeric := c.Expected.Value()
	switch difference := c.Subject.Arg(0); {
	case c.Relation == lang.Bounded && numeric && c.Operator[0] == '<' && strings.EqualFold(c.Subject.Last(), "abs") && difference.Is(Op, "-"):
		c = Claim{Relation: lang.Close, Subject: difference.Kid(0), Expected: difference.Kid(1), Tolerances: map[string]float64{"abs": size}}
	case c.Relation != lang.Equal:
	case c.Negated && c.Expected.Is(Literal, Nil) && errorName.MatchString(c.Subject.Last()):
		c = Claim{Relation: lang.Raises, Subject: c.Subject}
	case c.Negated && c.Expected.Is(Literal, Nil):
		c = Claim{Relation: lang.Present, Subject: c.Subject}
	case c.Negated:
		c.Relation, c.Negated = lang.Unequal, false
	case c.Expected.Is(Call) && c.Expected.Last() == "approx":
		c.Relation, c.Expected, c.Tolerances = lang.Close, c.Expected.Arg(0), Tolerances(c.Expected)
	case c.Subject.Is(Op, "typeof"), c.Subject.Is(Call) && c.Subject.Last() == "type":
		c.Relation, c.Subject = lang.OfType, c.Subject.Kid(-1)
	case c.Expected.Contains(func(n *Node) bool { return (n.Is(Name) || n.Is(Member)) && wildcard.MatchString(n.Name) }):
		c.Relation = lang.Partial
	}
	return c
}

// Tolerances reads those that a call names by keyword.
func Tolerances(call *Node) map[string]float64 {
	found := map[string]float64{}
	for keyword, kind := range map[string]string{"abs": "abs", "abs_tol": "abs", "atol": "abs", "delta": "abs", "rel": "rel", "rel_tol": "rel", "rtol": "rel"} {
		if size, numeric := call.Option(keyword).Value(); numeric {
			found[kind] = size
		}
	}
	return found
}

// Digits is the tolerance of a comparison to some decimal places, or to otherwise if they are not given.
func Digits(places *Node, otherwise float64) map[string]float64 {
	if given, numeric := places.Value(); numeric {
		otherwise = given
	}
	return map[string]float64{"abs": math.Pow(10, -otherwise) / 2}
}

// alwaysHolds matches constants, a tuple, and a length that is at least 0.
func (c Claim) alwaysHolds() bool {
	size, numeric := c.Expected.Value()
	switch {
	case c.Flaw == lang.Tautology:
		return true
	case c.Relation == lang.Truthy && c.Subject.Is(List):
		return len(c.Subject.Kids) > 0 && !c.Negated
	case c.Relation == lang.Truthy:
		holds, known := truth(c.Subject)
		return known && holds != c.Negated
	case c.Relation == lang.Bounded && numeric && slices.Contains([]string{"len", "length", "Len"}, c.Subject.Last()):
		return c.Operator == ">=" && size <= 0 || c.Operator == ">" && size < 0
	case c.Relation == lang.OfType && c.Expected.Is(Name, "object"):
		return !c.Negated
	}
	return c.Relation < lang.Raises && c.Subject.constant() && (c.Expected == nil || c.Expected.constant())
}

// truth is that of a condition that is the same in every run.
func truth(n *Node) (holds, known bool) {
	switch {
	case n.Is(Literal):
		return !slices.Contains([]string{False, Nil, "0", `""`}, n.Name), true
	case n.Is(Op, "not"):
		holds, known = truth(n.Kid(0))
		return !holds, known
	case n.Is(Op, "==", "!=") && n.Kid(0).Is(Literal) && n.Kid(1).Is(Literal):
		return (n.Kid(0).Name == n.Kid(1).Name) == (n.Name == "=="), true
	case n.Is(Op, "and", "or"):
		for _, side := range n.Kids {
			if holds, known = truth(side); known && holds == (n.Name == "or") {
				return holds, true
			}
		}
	}
	return false, false
}
