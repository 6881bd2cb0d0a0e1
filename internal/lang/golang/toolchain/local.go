package toolchain

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/diffcatch/diffcatch/internal/change"
)

// LocalModules lists the folders of the modules that the one in folder takes from disk: through its replace directives,
// or through the workspace that it is in. Folders count from root, unless they were given as absolute.
func LocalModules(root, folder string) (used []string) {
	add := func(from, path string) {
		if filepath.IsAbs(path) {
			used = append(used, path)
		} else if modfile.IsDirectoryPath(path) {
			used = append(used, filepath.Join(from, path))
		}
	}
	for _, above := range change.Upwards(folder, ".") {
		content, err := os.ReadFile(filepath.Join(root, above, "go.work"))
		if work, _ := modfile.ParseWork("go.work", content, nil); err == nil && work != nil {
			for _, use := range work.Use {
				add(above, "./"+use.Path)
			}
			for _, replaced := range work.Replace {
				add(above, replaced.New.Path)
			}
			if above != folder && !slices.Contains(used, folder) {
				used = nil
			}
			break
		}
	}
	content, _ := os.ReadFile(filepath.Join(root, folder, "go.mod"))
	if module, _ := modfile.Parse("go.mod", content, nil); module != nil {
		for _, replaced := range module.Replace {
			add(folder, replaced.New.Path)
		}
	}
	return used
}

// FitsInCopy reports whether a copy of the repository has all the code that the module takes from disk.
func (m *Module) FitsInCopy() bool {
	folder, _ := filepath.Rel(m.Root, m.Dir)
	workspace, _ := filepath.Rel(m.Root, m.GOWORK)
	return (!filepath.IsAbs(m.GOWORK) || filepath.IsLocal(workspace)) &&
		!slices.ContainsFunc(LocalModules(m.Root, folder), func(path string) bool { return !filepath.IsLocal(path) })
}
