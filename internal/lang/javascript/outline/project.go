package outline

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Extensions are the endings of source files.
var Extensions = []string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts"}

// Project is the modules of a repository, each read when it is first asked for.
type Project struct {
	Snapshot change.Snapshot
	files    map[string]bool
	// packages maps the name of each package in the repository to its folder.
	packages map[string]string
	modules  sync.Map
}

// Open reads only the names of the packages.
func Open(snapshot change.Snapshot) *Project {
	p := &Project{Snapshot: snapshot, files: map[string]bool{}, packages: map[string]string{}}
	for _, file := range snapshot.Files {
		if p.files[file] = true; path.Base(file) == "package.json" {
			p.packages[p.manifest(path.Dir(file)).Name] = path.Dir(file)
		}
	}
	delete(p.packages, "")
	return p
}

type manifest struct{ Name, Main string }

func (p *Project) manifest(folder string) (m manifest) {
	content, _ := p.Snapshot.Read(path.Join(folder, "package.json"))
	_ = json.Unmarshal([]byte(strings.TrimPrefix(string(content), "\ufeff")), &m) // What is not understood is not followed.
	return m
}

// Module returns a file's outline. A file that cannot be read is empty.
func (p *Project) Module(file string) *Module {
	known, ok := p.modules.Load(file)
	if !ok {
		content, _ := p.Snapshot.Read(file)
		known, _ = p.modules.LoadOrStore(file, Read(file, content))
	}
	return known.(*Module)
}

// PackageOf returns the folder of the package.json that is nearest to a file.
func (p *Project) PackageOf(file string) string {
	for _, folder := range change.Upwards(path.Dir(file), ".") {
		if p.files[path.Join(folder, "package.json")] {
			return folder
		}
	}
	return "."
}

var alias = lazy.Regexp(`^([@~$#]/|[@~$#]|)`)

// Locate returns the file that a specifier stands for, or "". An alias is followed if it leads where aliases usually do.
func (p *Project) Locate(from, specifier string) string {
	if strings.HasPrefix(specifier, ".") {
		return p.complete(path.Join(path.Dir(from), specifier))
	}
	root, rest := p.PackageOf(from), alias.ReplaceAllString(specifier, "")
	isOwn := rest != specifier || strings.Contains(specifier, "/")
	for name, folder := range p.packages {
		if inside, ok := strings.CutPrefix(specifier+"/", name+"/"); ok {
			root, rest, isOwn = folder, inside, true
		}
	}
	if !isOwn {
		return ""
	}
	return cmp.Or(p.complete(path.Join(root, "src", rest)), p.complete(path.Join(root, rest)))
}

func (p *Project) complete(name string) string {
	stems := []string{name, path.Join(name, "index")}
	if slices.Contains(Extensions, path.Ext(name)) {
		if p.files[name] {
			return name
		}
		stems[0] = strings.TrimSuffix(name, path.Ext(name))
	} else if p.files[path.Join(name, "package.json")] {
		main := path.Join(name, p.manifest(name).Main)
		stems = slices.Insert(stems, 1, strings.TrimSuffix(main, path.Ext(main)))
	}
	for _, stem := range stems {
		for _, extension := range Extensions {
			if p.files[stem+extension] {
				return stem + extension
			}
		}
	}
	return ""
}

// Definition is a name in the module that declares it. The name Whole stands for that module.
type Definition struct {
	Module *Module
	Name   string
}

// Value is what it declares, or nil.
func (d Definition) Value() *Node { return d.Module.Values[d.Name] }

// Symbol reports false if it is not exported.
func (d Definition) Symbol() (s Symbol, exported bool) {
	for _, e := range d.Module.Exports {
		if e.Link == (Link{"", d.Name}) && (!exported || s.Export == Default) {
			s, exported = Symbol{Module: "/" + d.Module.Path, Export: e.As}, true
		}
	}
	return s, exported
}

// Follow finds the definition that the first names of a chain lead to from a module, and returns the other names.
func (p *Project) Follow(m *Module, chain []string) (_ Definition, rest []string, found bool) {
	if len(chain) == 0 {
		return Definition{}, nil, false
	}
	d, found := p.follow(m, Link{"", chain[0]}, map[Definition]bool{})
	for rest = chain[1:]; found && d.Name == Whole; {
		if len(rest) > 0 {
			if member, ok := p.Exported(d.Module, rest[0]); ok {
				d, rest = member, rest[1:]
				continue
			}
		}
		if d, found = p.Exported(d.Module, Default); d.Name == Whole {
			return d, nil, false
		}
	}
	return d, rest, found
}

// Exported finds the definition of what a module exports under a name.
func (p *Project) Exported(m *Module, name string) (Definition, bool) {
	return p.exported(m, name, map[Definition]bool{})
}

func (p *Project) follow(m *Module, link Link, tried map[Definition]bool) (Definition, bool) {
	if link.Specifier == "" {
		imported, ok := m.Imports[link.Name]
		if !ok || imported.Specifier == "" {
			return Definition{m, link.Name}, m.Values[link.Name] != nil || m.Types[link.Name] != nil
		}
		link = imported
	}
	file := p.Locate(m.Path, link.Specifier)
	if file == "" {
		return Definition{}, false
	}
	other := p.Module(file)
	if link.Name == Whole || link.Name == Default && other.CommonJS {
		return Definition{other, Whole}, true
	}
	return p.exported(other, link.Name, tried)
}

func (p *Project) exported(m *Module, name string, tried map[Definition]bool) (Definition, bool) {
	if tried[Definition{m, name}] {
		return Definition{}, false
	}
	tried[Definition{m, name}] = true
	for _, e := range m.Exports {
		if e.As == name {
			return p.follow(m, e.Link, tried)
		}
	}
	for _, e := range m.Exports {
		if e.As == Whole && e.Specifier != "" && name != Default {
			if d, ok := p.follow(m, Link{e.Specifier, name}, tried); ok {
				return d, true
			}
		}
	}
	return Definition{}, false
}

// Imported returns the symbol that a chain of names stands for, if it starts with one that the module imports.
func (p *Project) Imported(m *Module, chain []string) (Symbol, bool) {
	if len(chain) == 0 || m.Imports[chain[0]].Specifier == "" {
		return Symbol{}, false
	}
	if d, rest, ok := p.Follow(m, chain); ok {
		s, exported := d.Symbol()
		return s.Dot(rest...), exported
	}
	link, rest := m.Imports[chain[0]], chain[1:]
	s := Symbol{Module: link.Specifier, Export: link.Name}
	if strings.HasPrefix(s.Module, ".") {
		s.Module = "/" + cmp.Or(p.Locate(m.Path, s.Module), path.Join(path.Dir(m.Path), s.Module))
	}
	if s.Export == Whole && len(rest) > 0 {
		s.Export, rest = rest[0], rest[1:]
	} else if s.Export == Whole {
		s.Export = Default
	}
	return s.Dot(rest...), true
}
