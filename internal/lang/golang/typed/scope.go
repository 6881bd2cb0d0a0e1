package typed

import (
	"fmt"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Scope is a test file that is being generated. It spells names as that file has to, and gathers its imports.
type Scope struct {
	*Package
	// Outside is set if the file is one of the external tests.
	Outside bool
	// Misfit is set once something has been spelled that the file cannot use.
	Misfit bool
	// Local is set while the code stands in a copy of a test, which has that test's own types.
	Local bool
	// imports maps paths to names.
	imports map[string]string
}

// NewScope starts a file.
func (p *Package) NewScope(outside bool) *Scope {
	return &Scope{Package: p, Outside: outside, imports: map[string]string{}}
}

// Try keeps the imports that spell adds only if it spells nothing that the file cannot use.
func (s *Scope) Try(spell func()) bool {
	before := maps.Clone(s.imports)
	s.Misfit = false
	if spell(); s.Misfit {
		s.imports = before
	}
	return !s.Misfit
}

// Fits is like Try, for a part that can be done without.
func (s *Scope) Fits(spell func()) bool {
	before := s.Misfit
	defer func() { s.Misfit = before }()
	return s.Try(spell)
}

// Home is the package that the file is in.
func (s *Scope) Home() *types.Package {
	if s.Outside {
		return s.External
	}
	return s.Own
}

// Qualifier implements types.Qualifier.
func (s *Scope) Qualifier(other *types.Package) string {
	if other == s.Home() {
		return ""
	}
	s.Misfit = s.Misfit || !s.canImport(other)
	if s.imports[other.Path()] == "" {
		name := s.habitualName(other)
		for number := 2; s.Home().Scope().Lookup(name) != nil || slices.Contains(slices.Collect(maps.Values(s.imports)), name); number++ {
			name = other.Name() + strconv.Itoa(number)
		}
		s.imports[other.Path()] = name
	}
	return s.imports[other.Path()]
}

func (s *Scope) habitualName(other *types.Package) string {
	for _, f := range s.Files {
		for _, spec := range f.Imports {
			if spec.Name != nil && len(spec.Name.Name) > 1 && spec.Path.Value == strconv.Quote(other.Path()) {
				return spec.Name.Name
			}
		}
	}
	return other.Name()
}

// canImport allows nothing that would change go.mod, or make a cycle.
func (s *Scope) canImport(other *types.Package) bool {
	if !s.Outside && (other == s.External || s.dependent(other.Path()) != nil) || other.Name() == "main" && other != s.Own {
		return false
	} else if at := strings.LastIndex("/"+other.Path()+"/", "/internal/"); at >= 0 {
		return at > 0 && strings.HasPrefix(s.ImportPath+"/", other.Path()[:at])
	}
	return s.IsStandard(other) || s.InProject(other) || slices.Contains(s.Own.Imports(), other) || slices.Contains(s.External.Imports(), other)
}

// Member spells the name of a field or a method.
func (s *Scope) Member(o types.Object) string {
	s.Misfit = s.Misfit || !o.Exported() && o.Pkg() != nil && o.Pkg() != s.Home()
	return o.Name()
}

// Object spells the name of what a package declares.
func (s *Scope) Object(o types.Object) string {
	if o == nil {
		s.Misfit = true
		return "_"
	} else if o.Pkg() == nil || o.Pkg() == s.Home() {
		return o.Name()
	}
	return s.Qualifier(o.Pkg()) + "." + s.Member(o)
}

// Named spells the object with a full name, such as "errors.Is".
func (s *Scope) Named(name string) string { return s.Object(s.ObjectNamed(name)) }

var anyType = lazy.Regexp(`\bany\b`)

// Type spells a type.
func (s *Scope) Type(t types.Type) string {
	if t == nil {
		s.Misfit = true
		return "_"
	}
	s.visit(t)
	spelled := types.TypeString(t, s.Qualifier)
	if s.OlderThan("go1.18") {
		return anyType.ReplaceAllString(spelled, "interface{}")
	}
	return spelled
}

func (s *Scope) visit(t types.Type) {
	switch t := t.(type) {
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		s.Member(t.Obj())
		s.Misfit = s.Misfit || t.Obj().Pkg() != nil && !IsGlobal(t.Obj()) && !s.Local
		for argument := range t.TypeArgs().Types() {
			s.visit(argument)
		}
	case *types.Map:
		s.visit(t.Key())
		s.visit(t.Elem())
	case interface{ Elem() types.Type }:
		s.visit(t.Elem())
	case *types.Signature:
		for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			s.visit(v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			s.Member(field)
			s.visit(field.Type())
		}
	case *types.Basic:
		s.Misfit = s.Misfit || t.Kind() == types.Invalid || t.Kind() == types.UnsafePointer
	case *types.TypeParam, *types.Tuple:
		s.Misfit = true
	}
}

// Head is the file's package clause and imports, with Go's own apart from the others.
func (s *Scope) Head() string {
	groups := map[bool]string{}
	for _, importPath := range slices.Sorted(maps.Keys(s.imports)) {
		line := strconv.Quote(importPath) + "\n"
		imported, err := s.Import(importPath)
		if name := s.imports[importPath]; name != path.Base(importPath) && (err != nil || name != imported.Name()) {
			line = name + " " + line
		}
		groups[err == nil && s.IsStandard(imported)] += line
	}
	name := s.Name
	if s.Outside {
		name += "_test"
	}
	if len(s.imports) == 0 {
		return "package " + name + "\n"
	} else if len(s.imports) == 1 {
		return fmt.Sprintf("package %s\n\nimport %s%s", name, groups[true], groups[false])
	}
	return fmt.Sprintf("package %s\n\nimport (\n%s\n%s)\n", name, groups[true], groups[false])
}
