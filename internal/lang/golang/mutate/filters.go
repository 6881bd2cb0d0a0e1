package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// A filter names one kind of mutant that would teach nothing, or that would not be safe to run.
type filter struct {
	name    string
	matches func(*edit) bool
}

var filters = []filter{
	{"logging", inLogging},
	{"sleep or timeout", inTiming},
	{"tuning hint", inTuning},
	{"destructive call", inDestructiveCall},
	{"duplicate", repeatsAnother},
	{"equivalent", isEquivalent},
}

var (
	logCall     = lazy.Regexp(`^(log|slog|zap|zerolog|logrus|klog|glog|logr|hclog|logger|logging)\.(Print|Trace|Debug|Info|Warn|Error|Log|Msg|Send|Fatal|Panic)`)
	timingCall  = lazy.Regexp(`^time\.(Sleep|After|NewTimer|NewTicker|Tick)$`)
	timingName  = lazy.Regexp(`(?i)(timeout|sleep)$`)
	destructive = []string{"os.Remove", "os.RemoveAll", "syscall.Kill", "unix.Kill", "os.FindProcess"}
)

// call is the site of the call that a statement makes, or else the site itself.
func (s site) call() site {
	switch statement := s.node().(type) {
	case *ast.ExprStmt:
		s.path = append(slices.Clone(s.path), statement.X)
	case *ast.DeferStmt:
		s.path = append(slices.Clone(s.path), statement.Call)
	}
	return s
}

// inExpression is within, but does not look past a function literal or a statement.
func (s site) inExpression(match func(site) bool) bool {
	found, _ := s.closest(func(s site) bool { return match(s) || is[*ast.BlockStmt](s) })
	return len(found.path) > 1 && match(found)
}

func inLogging(e *edit) bool {
	name := e.calleeName(e.call().node())
	if e.operator == "delete-statement" && (strings.Contains(name, ".Fatal") || strings.Contains(name, ".Panic")) {
		return false // These also end the program.
	}
	return e.call().inExpression(func(s site) bool { return logCall.MatchString(s.calleeName(s.node())) })
}

// argumentOf returns the callee and the place of an argument.
func (s site) argumentOf() (callee string, place int) {
	if call, ok := s.parent().(*ast.CallExpr); ok {
		argument, _ := s.node().(ast.Expr)
		return s.calleeName(call), slices.Index(call.Args, argument)
	}
	return "", -1
}

func inTiming(e *edit) bool {
	return e.call().inExpression(func(s site) bool {
		var name ast.Node
		var value ast.Expr
		switch n := s.node().(type) {
		case *ast.KeyValueExpr:
			name, value = n.Key, n.Value
		case *ast.ValueSpec:
			name, value = n.Names[0], n.Values[0]
		case *ast.AssignStmt:
			name, value = n.Lhs[0], n.Rhs[0]
		}
		callee, place := s.argumentOf()
		// The code that computes a timeout is logic like any other.
		return name != nil && timingName.MatchString(s.text(name)) && s.info.Types[value].Value != nil ||
			timingCall.MatchString(s.calleeName(s.node())) || callee == "context.WithTimeout" && place == 1
	})
}

func inTuning(e *edit) bool {
	return e.call().inExpression(func(s site) bool {
		callee, place := s.argumentOf()
		if callee == "make" && place > 0 {
			_, isMap := s.info.TypeOf(s.parent().(*ast.CallExpr)).Underlying().(*types.Map)
			return isMap || place == 2
		}
		value, _ := s.node().(ast.Expr)
		if known := s.info.Types[value]; known.Value != nil && place >= 0 && types.Unalias(known.Type).String() == "io/fs.FileMode" {
			return true
		}
		return slices.Contains([]string{"strings.Grow", "bytes.Grow", "slices.Grow"}, s.calleeName(s.node()))
	})
}

// inDestructiveCall spares the target of a deletion, since temp and cache folders are writable.
func inDestructiveCall(e *edit) bool {
	return e.inExpression(func(s site) bool {
		callee, place := s.argumentOf()
		return place == 0 && slices.Contains(destructive, callee)
	})
}

// repeatsAnother matches a negation that does just what another operator's mutant of the condition does.
func repeatsAnother(e *edit) bool {
	if e.operator != "negate-condition" {
		return false
	}
	switch condition := ast.Unparen(e.node().(ast.Expr)).(type) {
	case *ast.UnaryExpr:
		return condition.Op == token.NOT
	case *ast.BinaryExpr:
		return condition.Op == token.EQL || condition.Op == token.NEQ
	case *ast.Ident:
		return condition.Name == "true" || condition.Name == "false"
	}
	return false
}

func isEquivalent(e *edit) bool {
	switch n := e.node().(type) {
	case *ast.BinaryExpr:
		right := e.text(n.Y)
		return e.operator == "arithmetic" && (right == "0" && slices.Contains([]token.Token{token.ADD, token.SUB, token.SHL, token.SHR}, n.Op) ||
			right == "1" && (n.Op == token.MUL || n.Op == token.QUO))
	case *ast.BranchStmt:
		owner, last := e.ends()
		return n.Label == nil && last && (n.Tok == token.CONTINUE && isLoop(owner) || n.Tok == token.BREAK && (is[*ast.CaseClause](owner) || is[*ast.CommClause](owner)))
	case *ast.ReturnStmt:
		owner, last := e.ends()
		return len(n.Results) == 0 && last && isFunction(owner.node())
	}
	return false
}

func isLoop(s site) bool { return is[*ast.ForStmt](s) || is[*ast.RangeStmt](s) }

// ends returns the loop, case or function that a statement is in, and whether nothing is left to run in that afterwards.
func (s site) ends() (owner site, last bool) {
	for ; ; s = s.up() {
		if list := s.siblings(); list != nil && list[len(list)-1] != s.node() {
			return s, false
		} else if !is[*ast.BlockStmt](s.up()) && !is[*ast.IfStmt](s.up()) {
			return s.up(), true
		}
	}
}
