package write

import (
	"go/types"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// subject is an expression that a check is about.
type subject struct {
	code string
	// label stands for it in a failure's message.
	label string
	types.Type
}

// within returns the subject as part of a larger expression, in which it stands for $.
func (s subject) within(template string, t types.Type) subject {
	fill := func(text string) string {
		if variable, isAddress := strings.CutPrefix(text, "&"); isAddress && (template == "*$" || template[0] == '$') {
			return strings.Replace(strings.TrimPrefix(template, "*"), "$", variable, 1)
		} else if strings.HasPrefix(text, "*") && template[0] == '$' {
			text = "(" + text + ")"
		}
		return strings.Replace(template, "$", text, 1)
	}
	return subject{fill(s.code), fill(s.label), t}
}

var (
	member   = lazy.Regexp(`^\$\.(\w+)(\(\))?$`)
	fullName = lazy.Regexp(`(^|[( ])([\w./~-]+\.\w+)`)
)

// follow takes a path from a value that was seen as a subject.
func (p *page) follow(s subject, at *value.Value, path []int) subject {
	for _, index := range path {
		item := at.Items[index]
		key := strings.TrimSuffix(item.Key, "!")
		if at.Is(value.Record) {
			key = "$." + key
		}
		name := member.FindStringSubmatch(key)
		var found types.Object
		if name != nil && s.Type != nil {
			found, _, _ = types.LookupFieldOrMethod(s.Type, true, p.Own, name[1])
		}
		if s.Type != nil && types.IsInterface(s.Type) && found == nil && !at.Is(value.Raised) {
			t := p.TypeNamed(at.Type)
			if s = s.within("$.("+p.scope.Type(t)+")", t); name != nil && t != nil {
				found, _, _ = types.LookupFieldOrMethod(t, true, p.Own, name[1])
			}
		}
		s, at = p.step(s, at, index, key, found), item
	}
	return s
}

func (p *page) step(s subject, at *value.Value, index int, key string, found types.Object) subject {
	if s.Type == nil {
		p.scope.Misfit = true
		return s
	}
	switch u := s.Underlying().(type) {
	case *types.Map:
		if at.Is(value.Map) {
			return s.within("$["+p.expression(at.Items[index-1], place{Type: u.Key()})+"]", u.Elem())
		}
	case interface{ Elem() types.Type }:
		if at.Is(value.List) {
			return s.within("$["+strconv.Itoa(index)+"]", u.Elem())
		} else if key == "*$" {
			return s.within(key, u.Elem())
		}
	}
	switch found := found.(type) {
	case *types.Var:
		return s.within("$."+p.scope.Member(found), found.Type())
	case *types.Func:
		return s.within(key, found.Signature().Results().At(0).Type())
	}
	key = fullName.ReplaceAllStringFunc(key, func(match string) string {
		parts := fullName.FindStringSubmatch(match)
		return parts[1] + p.scope.Named(parts[2])
	})
	return s.within(key, p.TypeNamed(at.Items[index].Type))
}

// resultOf finds which of a call's results a check is about, and the rest of its path.
func resultOf(c call, check value.Check) (index int, at *value.Value, path []int) {
	root, path := check.Root, check.Path
	values := c.Results().Len()
	if typed.Fails(c.Signature) {
		values--
	}
	switch {
	case root.Is(value.Raised) && len(path) > 0 && root.Items[path[0]].Key[0] == '#':
		index, _ = strconv.Atoi(root.Items[path[0]].Key[1:])
		return index, root.Items[path[0]], path[1:]
	case root.Is(value.Raised):
		return values, root, path
	case values > 1 && len(path) > 0:
		return path[0], root.Items[path[0]], path[1:]
	}
	return 0, root, path
}

// apart turns a check that several results equal a list into one for each.
func apart(c call, checks []value.Check) (single []value.Check) {
	for _, check := range checks {
		several := c.Results().Len() > 2 || c.Results().Len() == 2 && !typed.Fails(c.Signature)
		if !several || check.Root.Key != value.Result || !check.Root.Is(value.List) || len(check.Path) > 0 {
			single = append(single, check)
			continue
		}
		for i, item := range check.Root.Items {
			if item.IsLiteral() {
				single = append(single, value.Check{Root: check.Root, Path: []int{i}})
			}
		}
	}
	return single
}
