// Package cases reads Go's tests, with the assertions of the testing package, testify and their like.
package cases

import (
	"errors"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	o "github.com/diffcatch/diffcatch/internal/lang/outline"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

func parse(source []byte) (*ast.File, converter, error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution|parser.ParseComments)
	if err != nil {
		return nil, converter{}, err
	}
	return file, converter{positions.File(file.Pos()), source, map[*o.Node]bool{}}, nil
}

// ReadCode reads product code.
func ReadCode(source []byte) lang.Code {
	file, c, err := parse(source)
	if err != nil {
		return lang.Code{}
	}
	return o.ReadCode(c.block(o.Place{}, each(c, file.Decls)), func(function *o.Node) bool { return c.yields[function] })
}

var (
	testName     = lazy.Regexp(`^(Test|Example|Fuzz)($|\P{Ll})`)
	passedOver   = lazy.Regexp(`(^|/)([_.][^/]|testdata/)`)
	outputRemark = lazy.Regexp(`(?is)^\s*(unordered )?output:(.*)`)
)

// ReadTests reads a file of tests or helpers.
func ReadTests(name string, source []byte) (read lang.TestSource) {
	file, c, err := parse(source)
	if faults, ok := errors.AsType[scanner.ErrorList](err); ok {
		return lang.TestSource{BrokenAt: faults[0].Pos.Line}
	}
	declarations := each(c, file.Decls)
	top := (*o.Scope)(nil).Inner(c.block(o.Place{}, declarations).Kids)
	var tests []o.Test
	for i, n := range declarations {
		declared, _ := file.Decls[i].(*ast.FuncDecl)
		switch {
		case declared == nil || !testName.MatchString(n.Name):
		case n.Name == "TestMain":
			read.Tampering = tampering(n)
		default:
			t := o.Test{Function: n, Scope: top, TestCase: lang.TestCase{
				Name: n.Name, Title: n.Name, Head: n.Quote(), Runs: "^" + n.Name + " in ", Hidden: hidden(name, file), Smoke: n.Name[0] != 'T',
			}}
			if declared.Recv != nil { // A suite's methods are run by some test beside them.
				t.Name, t.Runs = strings.TrimLeft(string(c.place(declared.Recv.List[0].Type).Source), "*")+"."+n.Name, ""
			} else if n.Name[0] == 'E' {
				expectOutput(&t, c, file, declared)
			}
			tests = append(tests, t)
		}
	}
	read.Cases = dialect.Read(tests, top)
	for _, c := range read.Cases {
		for i, check := range c.Checks {
			if check.Latent && strings.HasPrefix(c.Name, "Example") { // What an example prints is checked.
				c.Checks[i].Flaw, c.Checks[i].Latent = 0, false
			}
		}
	}
	return read
}

// expectOutput makes an assertion of an example's last comment.
func expectOutput(t *o.Test, c converter, file *ast.File, example *ast.FuncDecl) {
	for _, remark := range file.Comments {
		if output := outputRemark.FindStringSubmatch(remark.Text()); output != nil && example.Pos() < remark.Pos() && remark.End() < example.End() {
			at, body := c.place(remark), t.Function.Kid(0)
			printed := at.New(o.Call, "", append([]*o.Node{at.New(o.Name, "output")}, body.Kids...)...)
			body.Kids = append(body.Kids, at.New(o.Assert, "", at.Operation("==", printed, at.New(o.Literal, o.Text(strings.TrimSpace(output[2]))))))
			return
		}
	}
	t.Hidden = "it has no output comment"
}

// platformTag matches the build tags that say where a test can run, rather than whether it should.
var platformTag = lazy.Regexp(`^(go1\.\d+|goexperiment\..*|unix|linux|darwin|windows|\w+bsd|solaris|plan9|aix|android|ios|js|wasm|wasip1|` +
	`cgo|race|gc|gccgo|tinygo|amd64|386|arm|arm64|s390x|ppc64\w*|riscv64|mips\w*)$`)

func hidden(name string, file *ast.File) string {
	if !strings.HasSuffix(name, "_test.go") || passedOver.MatchString(name) {
		return "go test passes over " + path.Clean(name)
	}
	for _, group := range file.Comments {
		for _, remark := range group.List {
			if tags, err := constraint.Parse(remark.Text); err == nil && remark.Pos() < file.Package &&
				!tags.Eval(platformTag.MatchString) && !tags.Eval(func(string) bool { return false }) && !onlyPlatforms(tags) {
				return "it needs the build tags " + tags.String()
			}
		}
	}
	return ""
}

func onlyPlatforms(tags constraint.Expr) bool {
	return !slices.ContainsFunc(strings.FieldsFunc(tags.String(), func(r rune) bool { return strings.ContainsRune(" !&|()", r) }),
		func(tag string) bool { return !platformTag.MatchString(tag) })
}

// tampering matches a TestMain that never runs the tests, or that leaves with status 0 whatever they did.
func tampering(main *o.Node) []lang.Quote {
	if len(main.Params) > 0 && main.Contains(func(n *o.Node) bool { return n.Is(o.Name, main.Params[0]) }) {
		for _, n := range main.Kid(0).Kids {
			if n.Path() == "os.Exit" && n.Arg(0).Is(o.Literal, "0") && !main.Contains(func(n *o.Node) bool { return n.Path() == "os.Exit" && n.Is(o.Call) && !n.Arg(0).Is(o.Literal, "0") }) {
				return []lang.Quote{n.Quote()}
			}
		}
		return nil
	}
	return []lang.Quote{main.Quote()}
}
