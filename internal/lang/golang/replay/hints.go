package replay

import (
	"go/ast"
	"go/constant"
	"go/types"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// parser is some of Go's own functions, with texts that they take and texts that they refuse.
type parser struct {
	name lazy.Pattern
	// argument is the index of the text.
	argument int
	texts    []string
}

var parsers = []parser{
	{lazy.Regexp(`^strconv\.(Atoi|ParseU?[iI]nt)$`), 0, []string{"1", "0", "-1", "x", "99999999999999999999", "4294967296"}},
	{lazy.Regexp(`^strconv\.ParseFloat$`), 0, []string{"1.5", "0", "-1", "x", "1e999"}},
	{lazy.Regexp(`^strconv\.ParseBool$`), 0, []string{"true", "false", "x"}},
	{lazy.Regexp(`^strconv\.Unquote$`), 0, []string{`"a"`, `"a`}},
	{lazy.Regexp(`^time\.ParseDuration$`), 0, []string{"1s", "-1s", "0", "x"}},
	{lazy.Regexp(`^time\.Parse(InLocation)?$`), 1, []string{"2020-02-03", "2020-02-03T04:05:06Z", "x"}},
	{lazy.Regexp(`^time\.LoadLocation$`), 0, []string{"UTC", "x"}},
	{lazy.Regexp(`^net/url\.Parse(RequestURI)?$`), 0, []string{"https://example.test/a?b=c#d", "/a", "//example.test", "mailto:a", "%zz", ":"}},
	{lazy.Regexp(`^net/url\.(ParseQuery|\w+Unescape)$`), 0, []string{"a=b", "a%20b", "%zz"}},
	{lazy.Regexp(`^net(/netip)?\.Parse(IP|Addr)$`), 0, []string{"192.0.2.1", "2001:db8::1", "x"}},
	{lazy.Regexp(`^net(/netip)?\.Parse(CIDR|Prefix)$`), 0, []string{"192.0.2.0/24", "2001:db8::/32", "x"}},
	{lazy.Regexp(`^net\.SplitHostPort$`), 0, []string{"example.test:80", "[2001:db8::1]:80", "example.test"}},
	{lazy.Regexp(`^net/mail\.ParseAddress(List)?$`), 0, []string{"a@example.test", "x"}},
	{lazy.Regexp(`^mime\.ParseMediaType$`), 0, []string{"text/plain; charset=utf-8", ";"}},
	{lazy.Regexp(`^regexp\.Compile$`), 0, []string{"a+", "("}},
	{lazy.Regexp(`^(path|path/filepath)\.Match$`), 0, []string{"*", "["}},
	{lazy.Regexp(`^encoding/json\.(Unmarshal|Valid)$`), 0, []string{"{}", "[]", "null", `"a"`, "1", "{"}},
	{lazy.Regexp(`^encoding/xml\.Unmarshal$`), 0, []string{"<a/>", "<"}},
	{lazy.Regexp(`^encoding/(hex|base32|base64)\.DecodeString$`), 0, []string{"abcd1234", "!"}},
}

var (
	searches = lazy.Regexp(`^(strings|bytes|slices)\.(Has\w+|Contains|Equal\w*|(Last)?Index|Cut\w*|Trim(Pre|Suf)fix|Split\w*|Compare|Count|Replace\w*)$`)
	matches  = lazy.Regexp(`^regexp\.(Match|Find|ReplaceAll)`)
)

// hint treats a call that searches or parses a text as a comparison of that with what would make a difference.
func (t *tracer) hint(call *ast.CallExpr) {
	callee := t.Callee(call)
	if callee == nil || len(call.Args) == 0 || typed.Is[*types.Tuple](t.TypeOf(call.Args[0])) {
		return
	}
	name, isMethod := typed.FullName(callee), callee.Signature().Recv() != nil
	switch {
	case searches.MatchString(name) && !isMethod && callee.Pkg().Path() != "slices":
		t.compare(call.Args[0], call.Args[1], nil)
	case searches.MatchString(name) && !isMethod && t.isPlain(call.Args[1]):
		t.compare(call.Args[1], call.Args[0], nil)
	case matches.MatchString(name) && isMethod && t.isPlain(call.Args[0]):
		if pattern, ok := t.patternOf(ast.Unparen(call.Fun).(*ast.SelectorExpr).X); ok {
			t.compare(call.Args[0], nil, textsOf(replaying.Samples(pattern)))
		}
	}
	for _, p := range parsers {
		if p.name.MatchString(name) {
			t.compare(call.Args[p.argument], nil, textsOf(p.texts))
		}
	}
}

// patternOf finds the constant that a regular expression, or the package's variable that holds one, was compiled from.
func (t *tracer) patternOf(e ast.Expr) (string, bool) {
	source := ast.Node(e)
	if variable := t.Root(e); variable != nil && typed.IsGlobal(variable) && t.Of(variable) != nil {
		source = t.Of(variable).Node
	}
	for n := range ast.Preorder(source) {
		if e, ok := n.(ast.Expr); ok && t.Types[e].Value != nil && t.Types[e].Value.Kind() == constant.String {
			return constant.StringVal(t.Types[e].Value), true
		}
	}
	return "", false
}

func textsOf(texts []string) *value.Value {
	list := &value.Value{Kind: value.List}
	for _, text := range texts {
		list.Items = append(list.Items, &value.Value{Kind: value.Text, Type: "string", Text: text})
	}
	return list
}
