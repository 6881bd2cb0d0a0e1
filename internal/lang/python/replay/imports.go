package replay

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/python/mutate"
)

var standardModules = strings.Fields(`abc argparse asyncio base64 collections contextlib copy csv dataclasses datetime decimal enum errno fractions
	functools gc glob hashlib http importlib inspect io itertools json logging math operator os pathlib pickle platform random re shutil socket
	string subprocess sys tempfile textwrap threading time types typing unittest urllib uuid warnings weakref zoneinfo`)

// section says which paragraph of imports a module belongs in, as isort would have it.
func (m *module) section(line importLine) int {
	top, _, _ := strings.Cut(cmp.Or(line.module, line.name), ".")
	top, _, _ = strings.Cut(top, " ")
	switch {
	case top == "__future__":
		return 0
	case slices.Contains(standardModules, top):
		return 1
	case top == "":
		return 4
	case m.isOwn(top):
		return 3
	}
	return 2
}

// imports writes those of the host's imports that are used, and the added ones.
func (m *module) imports(used usage) string {
	lines := slices.Collect(maps.Values(m.added))
	if m.host != nil {
		for _, n := range m.host.root.Operands() {
			for _, line := range importsOf(n) {
				if mutate.ImportsForEffect(n) {
					used[line.binds()] = true
				}
				lines = append(lines, line)
			}
		}
	}
	lines = slices.DeleteFunc(lines, func(line importLine) bool { return !used[line.binds()] })
	slices.SortFunc(lines, func(a, b importLine) int {
		return cmp.Or(cmp.Compare(m.section(a), m.section(b)), cmp.Compare(a.module, b.module), cmp.Compare(a.name, b.name))
	})
	var text []string
	for lines = slices.Compact(lines); len(lines) > 0; {
		first, names := lines[0], []string{lines[0].name}
		for lines = lines[1:]; len(lines) > 0 && first.module != "" && lines[0].module == first.module && first.name != "*"; lines = lines[1:] {
			names = append(names, lines[0].name)
		}
		line := "import " + strings.Join(names, ", ")
		if first.module != "" {
			line = "from " + first.module + " " + line
		}
		if len(line) > width && first.module != "" {
			line = "from " + first.module + " import (\n    " + strings.Join(names, ",\n    ") + ",\n)"
		}
		if text = append(text, line); len(lines) > 0 && m.section(lines[0]) != m.section(first) {
			text = append(text, "")
		}
	}
	return strings.Join(text, "\n")
}
