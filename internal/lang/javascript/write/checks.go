package write

import (
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/value"
)

// The keys of the views of an iterable: all that it yields, the first few, and all that it yields in time.
const (
	allYields, firstYields, awaitedYields = "[...]", "[first]", "[await]"
)

// checker writes assertions.
type checker struct {
	coder
	// class names a class of the project's, or returns "" if it cannot be had here.
	class func(name string) string
	// helper is told of each helper function that is used.
	helper func(name string)
	// guarded is set if the compiler may take a value for null, or for one of several types.
	guarded bool
	// mocks is "vi" or "jest" if the compiler has to be told that a function is a mock.
	mocks string
}

// subject is the expression that a check is about.
type subject struct {
	code doc
	// properties has the steps from root, if each is to a property.
	root       doc
	properties []*value.Value
	onlyPlain  bool
	// value is what it has, and rest the part of the check's path that lies in that.
	value *value.Value
	rest  []int
}

// follow goes down a check's path for as far as an expression can.
func (c checker) follow(root doc, check value.Check) subject {
	s := subject{code: root, root: root, value: check.Root, rest: check.Path, onlyPlain: true}
	dot, bracket := ".", "["
	if c.guarded {
		dot, bracket = "?.", "?.["
	}
	for ; len(s.rest) > 0 && !s.value.Is(value.Raised, value.Call) && s.value.Type != "Set"; s.rest = s.rest[1:] {
		at := s.rest[0]
		item, before := s.value.Items[at], operand(s.code)
		name, isView := strings.CutPrefix(item.Key, ".")
		switch {
		case s.value.Is(value.List):
			s.code = join(before, text(bracket+strconv.Itoa(at)+"]"))
			s.properties = append(s.properties, &value.Value{Kind: value.Int, Text: strconv.Itoa(at)})
		case s.value.Is(value.Map):
			s.code, s.onlyPlain = join(before, call(dot+"get", c.code(s.value.Items[at-1]))), false
		case s.value.Is(value.Record) && !outline.IsName(item.Key):
			s.code = join(before, text(bracket+c.quoted(item.Key)+"]"))
			s.properties = append(s.properties, outline.Text(item.Key))
		case item.Key == mockCalls && c.mocks != "":
			s.code, s.onlyPlain = join(call(c.mocks+".mocked", s.code), text(mockCalls)), false
		case s.value.Is(value.Record) || isView:
			s.code, s.onlyPlain = join(before, text(dot+name)), s.onlyPlain && outline.IsName(name)
			s.properties = append(s.properties, outline.Text(name))
		default:
			s.code, s.onlyPlain = c.yields(item.Key, s.code), false
		}
		s.value = item
	}
	return s
}

func (c checker) yields(key string, iterable doc) doc {
	switch key {
	case firstYields:
		c.helper("take")
		return call("take", text("5"), iterable)
	case awaitedYields:
		c.helper("collect")
		return join(text("await "), call("collect", iterable))
	}
	return call("Array.from", iterable)
}

var builtInClasses = strings.Fields("Error TypeError RangeError SyntaxError URIError AggregateError Date Map Set RegExp Promise URL Array")

func (c checker) classOf(name string) string {
	if slices.Contains(builtInClasses, name) {
		return name
	}
	return c.class(name)
}

func expect(subject doc, matcher string, arguments ...doc) doc {
	return join(call("expect", subject), call("."+matcher, arguments...))
}

func isAsync(d doc) bool { return strings.Contains(d.outsideText(), "await ") }

// outsideText is the code without its string literals.
func (d doc) outsideText() string { return quotedText.ReplaceAllString(d.String(), "") }

// assertions returns the statements that make a check on the value of root.
func (c checker) assertions(root doc, check value.Check) []doc {
	if assertions := c.onMock(root, check); assertions != nil {
		return assertions
	}
	s, want := c.follow(root, check), check.Want()
	switch {
	case s.value.Is(value.Raised):
		return c.throws(s, check)
	case len(s.rest) > 0 && s.value.IsLiteral():
		return []doc{c.equals(s)}
	case len(s.rest) > 0:
		return nil
	case check.Aspect == value.Contains:
		return []doc{expect(s.code, "toContain", text(c.quoted(check.Part)))}
	case check.Aspect == value.Lacks:
		return []doc{expect(s.code, "not.toContain", text(c.quoted(check.Part)))}
	case check.Aspect == value.HasLength:
		return []doc{c.hasLength(s.code, want)}
	case want.IsLiteral():
		return []doc{c.equals(s)}
	case want.Type == "Function":
		return []doc{expect(join(text("typeof "), s.code), "toBe", text(c.quoted("function")))}
	case want.Is(value.List) && want.Type == "":
		return []doc{expect(s.code, "toBeInstanceOf", text("Array"))}
	case c.classOf(want.Type) != "":
		return []doc{expect(s.code, "toBeInstanceOf", text(c.classOf(want.Type)))}
	case check.Aspect == value.HasType && want.Type != "":
		return []doc{expect(s.code, "toHaveProperty", text(c.quoted("constructor.name")), text(c.quoted(want.Type)))}
	}
	return []doc{expect(s.code, "toEqual", call("expect.any", text("Object")))}
}

func (c checker) equals(s subject) doc {
	want := s.value
	switch {
	case c.guarded && s.onlyPlain && len(s.properties) > 0 && (!want.Is(value.Null) || want.Text != "undefined"):
		return expect(s.root, "toHaveProperty", c.propertyPath(s.properties), c.code(want))
	case want.Is(value.Null):
		return expect(s.code, map[bool]string{true: "toBeUndefined", false: "toBeNull"}[want.Text == "undefined"])
	case want.Is(value.Float) && want.Text == "NaN":
		return expect(s.code, "toBeNaN")
	case want.Is(value.Float) && len(want.Text) > 12 && !strings.ContainsAny(want.Text, "e") && !strings.HasPrefix(want.Text, "0.0000"):
		rounded, _ := want.Number()
		return expect(s.code, "toBeCloseTo", text(strconv.FormatFloat(rounded, 'f', 10, 64)), text("9"))
	}
	return expect(s.code, equality(want), c.code(want))
}

func equality(want *value.Value) string {
	if want.Is(value.Null, value.Bool, value.Int, value.Float, value.Text, value.Name) {
		return "toBe"
	}
	return "toEqual"
}

func (c checker) propertyPath(properties []*value.Value) doc {
	var names []string
	for _, p := range properties {
		if names = append(names, p.Text); !outline.IsName(p.Text) {
			return list("[", "]", c.each(properties)...)
		}
	}
	return text(c.quoted(strings.Join(names, ".")))
}

func (c checker) hasLength(code doc, want *value.Value) doc {
	length := text(strconv.Itoa(want.Length()))
	switch {
	case want.Is(value.Record):
		return expect(call("Object.keys", code), "toHaveLength", length)
	case want.Is(value.Map) || want.Type == "Set":
		return expect(code, "toHaveProperty", text(c.quoted("size")), length)
	}
	return expect(code, "toHaveLength", length)
}

const mockCalls = ".mock.calls"

// onMock returns nil unless a check is about the calls of a mock function, and those can be written down.
func (c checker) onMock(root doc, check value.Check) (assertions []doc) {
	depth := 0
	for depth < len(check.Path) && check.Root.At(check.Path[:depth+1]...).Key != mockCalls {
		depth++
	}
	if depth == len(check.Path) {
		return nil
	}
	mock := c.follow(root, value.Check{Root: check.Root, Path: check.Path[:depth]}).code
	calls, rest := check.Root.At(check.Path[:depth+1]...), check.Path[depth+1:]
	with := func(n int) doc {
		if len(calls.Items) == 1 {
			return expect(mock, "toHaveBeenCalledWith", c.each(calls.Items[0].Items)...)
		}
		return expect(mock, "toHaveBeenNthCalledWith", append([]doc{text(strconv.Itoa(n + 1))}, c.each(calls.Items[n].Items)...)...)
	}
	switch {
	case !calls.Is(value.List) || len(rest) > 0 && (check.Aspect != value.Equals || !calls.Items[rest[0]].IsLiteral()):
		return nil
	case len(rest) > 0:
		return []doc{with(rest[0])}
	case len(calls.Items) == 0:
		return []doc{expect(mock, "not.toHaveBeenCalled")}
	}
	assertions = []doc{expect(mock, "toHaveBeenCalledTimes", text(strconv.Itoa(len(calls.Items))))}
	for n := 0; n < len(calls.Items) && check.Aspect == value.Equals; n++ {
		assertions = append(assertions, with(n))
	}
	return assertions
}

// throws asks for the error's class, and for its message where the class says little.
func (c checker) throws(s subject, check value.Check) []doc {
	const longestMessage = 80
	raised := s.value
	class, part := c.classOf(raised.Type), check.Part
	if message, _, _ := strings.Cut(raised.Text, "\n"); part == "" && (class == "" || class == "Error") && len(message) <= longestMessage {
		part = message
	}
	var expected []doc
	switch {
	case len(s.rest) > 0:
		field := raised.Items[s.rest[0]]
		expected = []doc{call("expect.objectContaining", list("{", "}", join(text(field.Key[1:]+": "), c.code(field))))}
	case part != "" && raised.Type != "":
		expected = []doc{text(c.quoted(part))}
	case class != "":
		expected = []doc{text(class)}
	}
	return []doc{throwing(s.code, "toThrow", expected...)}
}

// throwing asserts on what evaluating some code throws.
func throwing(code doc, matcher string, expected ...doc) doc {
	if !isAsync(code) {
		return expect(join(text("() => "), code), matcher, expected...)
	}
	promise := join(text("async () => "), code)
	if rest, ok := strings.CutPrefix(code[0].text, "await "); ok && !code[0].mayThrow && !isAsync(join(text(rest), code[1:])) {
		promise = join(text(rest), code[1:])
	}
	if strings.HasPrefix(matcher, "not.") {
		return join(text("await "), expect(promise, "resolves."+matcher))
	}
	return join(text("await "), expect(promise, "rejects."+matcher, expected...))
}
