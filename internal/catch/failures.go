package catch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/value"
)

// comparisons match the ways in which runners say what a test got and what it wanted.
var comparisons = []lazy.Pattern{
	lazy.Regexp(`assert (?P<now>.+?) (?:==|is) (?P<was>.+)\n(?:E?\s*\+\s+where .+? = (?P<subject>.+))?`),
	lazy.Regexp(`(?:(?P<subject>[\w.]+\(.*\))(?: =|:)? )(?:got:? )?(?P<now>.+?)[,;] (?:want|expected):? (?P<was>.+)`),
	lazy.Regexp(`\bgot:? (?P<now>.+?)[,;]? (?:want|expected):? (?P<was>.+)`),
	lazy.Regexp(`expected (?P<now>.+?) to (?:be|(?:deeply |strictly )?equal) (?P<was>.+?)(?: //|\n)`),
	lazy.Regexp(`Expected: (?P<was>.+)\n\s*Received: (?P<now>.+)`),
	lazy.Regexp(`AssertionError: (?P<now>.+?) != (?P<was>.+)`),
}

var (
	thrown    = lazy.Regexp(`(?m)(?:^|[\s:])(?:\w+\.)*(\w*(?:Error|Exception)|panic): (.*)`)
	accident  = lazy.Regexp(`^(Type|Attribute|Key|Index|Name|UnboundLocal|ZeroDivision|Recursion|Import|ModuleNotFound|Reference|Range|Syntax)Error$|^panic$`)
	notThrown = lazy.Regexp(`DID NOT RAISE|not raised|to throw an error|did not throw`)
)

// describeTest fills in what a written test's failure says: the two values where the runner gives them.
func (p *project) describeTest(c *assess.Catch, name string, line int, failure string) {
	c.Trace, c.Inputs, c.Symbol, c.Kind = failure, 1, c.Function, value.Altered
	c.Subject, c.Before, c.After = name, "passed", "fails with "+strconv.Quote(lastWords(failure))
	c.Source, c.HasPublicWay = testAt(c.Test, line), true
	if found := thrown.FindStringSubmatch(failure); found != nil && found[1] != "AssertionError" && !strings.HasPrefix(found[2], "expect(") {
		c.Now, c.Kind = &value.Value{Kind: value.Raised, Type: found[1], Text: found[2]}, value.Refuses
		if c.Detail = found[1]; accident.MatchString(found[1]) {
			c.Now.Kind, c.Kind = value.Crashed, value.Crashes
		}
		return
	} else if notThrown.MatchString(failure) {
		c.Kind, c.Before, c.After = value.Accepts, "got an error", "gets none"
		return
	}
	failure = strings.NewReplacer("assert not True\n", "assert True is False\n", "assert False\n", "assert False is True\n").Replace(failure + "\n")
	for _, pattern := range comparisons {
		found := pattern.FindStringSubmatch(failure)
		if found == nil {
			continue
		}
		was, now := lang.Headline(found[pattern.SubexpIndex("was")]), lang.Headline(found[pattern.SubexpIndex("now")])
		c.Was, c.Now, c.Before, c.After = literal(was), literal(now), "got "+was, "gets "+now
		if at := pattern.SubexpIndex("subject"); at >= 0 && found[at] != "" {
			c.Subject, c.Before, c.After = lang.Headline(found[at]), "returned "+was, "returns "+now
			c.Symbol = cmp.Or(calledIn(c.Subject, nil), c.Symbol)
		}
		if c.Kind = cmp.Or(value.ShiftBetween(c.Was, c.Now), value.Altered); c.Kind == value.Flipped {
			c.Detail = c.Now.Text
		}
		return
	}
}

// literal reads as much of a printed value as the rules need.
func literal(text string) *value.Value {
	switch lower := strings.ToLower(text); {
	case lower == "true" || lower == "false":
		return &value.Value{Kind: value.Bool, Text: lower}
	case slices.Contains([]string{"none", "nil", "<nil>", "null", "undefined"}, lower):
		return &value.Value{Kind: value.Null}
	case slices.Contains([]string{"[]", "{}", "()", "set()", "map[]", `""`, "''"}, lower):
		return &value.Value{Kind: value.Text}
	}
	return &value.Value{Kind: value.Text, Text: strings.Trim(text, `"'`)}
}

// testAt returns a file's imports with the test that starts at a line, or all of it if the line is not known.
func testAt(file string, line int) string {
	lines := strings.Split(file, "\n")
	if line < 1 || line > len(lines) {
		return file
	}
	f := &function{first: line, last: line}
	for f.last < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[f.last-1]), "@") {
		f.last++
	}
	(&sheet{lines: lines}).widen(f)
	return strings.Join(slices.Concat(lists.Keep(lines, importLine.MatchString), lines[f.first-1:f.last]), "\n")
}

var called = lazy.Regexp(`([\pL_$][\pL\pN_$]*)\(`)

// calledIn is the first function that an expression calls, of those that are wanted.
func calledIn(expression string, wanted func(name string) bool) string {
	for _, found := range called.FindAllStringSubmatch(expression, -1) {
		if wanted == nil || wanted(found[1]) {
			return found[1]
		}
	}
	return ""
}
