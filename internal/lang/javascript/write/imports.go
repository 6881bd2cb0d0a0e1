package write

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
)

// imports gives the exports that a new file uses their names, and gets them from where the existing tests do.
type imports struct {
	*Writer
	habits
	folder string
	names  replaying.Names
	local  map[outline.Symbol]string
	// lists has what is taken from each specifier, in the order of first use.
	lists      map[string][]binding
	specifiers []string
}

type binding struct{ exported, local string }

var reserved = strings.Fields(`describe it test expect call take collect arguments await case class const default delete do else enum eval export
	function import in interface let new null package private public return static super switch this var void while with yield
	Date Error Map Set RegExp URL Buffer`)

func (w *Writer) newImports(h habits, folder string) *imports {
	im := &imports{Writer: w, habits: h, folder: folder, names: replaying.Names{}, local: map[outline.Symbol]string{}, lists: map[string][]binding{}}
	for _, name := range reserved {
		im.names[name] = true
	}
	return im
}

func (im *imports) add(specifier string, b binding) {
	if im.lists[specifier] == nil {
		im.specifiers = append(im.specifiers, specifier)
	}
	if !slices.Contains(im.lists[specifier], b) {
		im.lists[specifier] = append(im.lists[specifier], b)
	}
}

// framework imports one of the runner's functions, unless that is a global.
func (im *imports) framework(name string) string {
	from := im.model.Imports[name].Specifier
	if from == "" && !outline.Mentions(im.model.Root)[name] {
		from = Offers(im.model)
	}
	if from != "" {
		im.add(im.moved(im.model.Path, from), binding{name, name})
	}
	return name
}

func (im *imports) name(s outline.Symbol) string {
	s = outline.Symbol{Module: s.Module, Export: s.Export}
	if im.local[s] == "" {
		specifier, exported := im.source(s)
		im.local[s] = im.names.Take(im.nameOf(s), "")
		im.add(specifier, binding{exported, im.local[s]})
	}
	return im.local[s]
}

// nameOf finds a name for a default export too.
func (w *Writer) nameOf(s outline.Symbol) string {
	name, file := s.Export, strings.TrimSuffix(s.Module, path.Ext(s.Module))
	if name == outline.Default && s.File() != "" {
		if d, ok := w.project.Exported(w.project.Module(s.File()), name); ok {
			name = cmp.Or(d.Value().Child("name").Text(), d.Name)
		}
	}
	if name == outline.Default {
		return cmp.Or(lowerFirst(replaying.Camel(path.Base(strings.TrimSuffix(file, "/index")))), "subject")
	}
	return name
}

func lowerFirst(name string) string {
	end := max(1, strings.IndexFunc(name+"a", func(r rune) bool { return r < 'A' || r > 'Z' })-1)
	if strings.ToUpper(name) == name {
		end = len(name)
	}
	return strings.ToLower(name[:end]) + name[end:]
}

// source returns a module that offers a symbol, and its name there.
func (im *imports) source(s outline.Symbol) (specifier, exported string) {
	if s.File() == "" {
		return s.Module, s.Export
	}
	wanted, found := im.project.Exported(im.project.Module(s.File()), s.Export)
	for _, test := range slices.Concat([]string{im.model.Path}, im.tests[:min(len(im.tests), 8)]) {
		m := im.project.Module(test)
		for _, local := range slices.Sorted(maps.Keys(m.Imports)) {
			from := m.Imports[local].Specifier
			if file := im.project.Locate(test, from); file != "" && found && im.project.PackageOf(test) == im.project.PackageOf(im.model.Path) {
				for _, name := range []string{wanted.Name, s.Export} {
					if d, ok := im.project.Exported(im.project.Module(file), name); ok && d == wanted {
						return im.moved(test, from), name
					}
				}
			}
		}
	}
	return im.relative(im.withEnding(s.File())), s.Export
}

// moved returns a specifier of another file as it has to be written in this one.
func (im *imports) moved(from, specifier string) string {
	if !strings.HasPrefix(specifier, ".") || path.Dir(from) == im.folder {
		return specifier
	}
	return im.relative(path.Join(path.Dir(from), specifier))
}

func (im *imports) relative(file string) string {
	relative, _ := filepath.Rel(im.folder, file)
	if !strings.HasPrefix(relative, "..") {
		return "./" + relative
	}
	return relative
}

// withEnding gives a file the ending that the model would import it by.
func (im *imports) withEnding(file string) string {
	ending := path.Ext(file)
	stem := strings.TrimSuffix(file, ending)
	for _, local := range slices.Sorted(maps.Keys(im.model.Imports)) {
		if from := im.model.Imports[local].Specifier; strings.HasPrefix(from, ".") && slices.Contains(outline.Extensions, path.Ext(from)) {
			if strings.Contains(path.Ext(from), "js") && strings.Contains(ending, "ts") {
				return stem + strings.NewReplacer("tsx", "js", "ts", "js").Replace(ending)
			}
			return file
		}
	}
	if !slices.Contains([]string{".ts", ".tsx", ".js", ".jsx"}, ending) {
		return file
	}
	return stem
}

// statements has the packages first.
func (im *imports) statements(c coder) (lines []doc) {
	slices.SortStableFunc(im.specifiers, func(a, b string) int { return cmp.Compare(im.rank(a), im.rank(b)) })
	for _, specifier := range im.specifiers {
		start, end, renames := "import ", " from "+c.quoted(specifier), " as "
		if im.requires {
			start, end, renames = "const ", " = require("+c.quoted(specifier)+")", ": "
		}
		var named []doc
		main := ""
		slices.SortFunc(im.lists[specifier], func(a, b binding) int { return cmp.Compare(a.local, b.local) })
		for _, b := range im.lists[specifier] {
			switch {
			case b.exported == outline.Default && (!im.requires || !im.isModern(specifier)):
				main = b.local
			case b.exported == b.local:
				named = append(named, text(b.local))
			default:
				named = append(named, text(b.exported+renames+b.local))
			}
		}
		if main != "" && (im.requires || len(named) == 0) {
			lines = append(lines, text(start+main+end))
		} else if main != "" {
			start += main + ", "
		}
		if len(named) > 0 {
			lines = append(lines, join(text(start), list("{", "}", named...), text(end)))
		}
	}
	return lines
}

func (im *imports) locate(specifier string) string {
	return im.project.Locate(path.Join(im.folder, "new"), specifier)
}

func (im *imports) rank(specifier string) int {
	return map[bool]int{true: 1}[im.locate(specifier) != ""]
}

// isModern reports whether a module of the project's is an ES module.
func (im *imports) isModern(specifier string) bool {
	file := im.locate(specifier)
	return file != "" && !im.project.Module(file).CommonJS
}
