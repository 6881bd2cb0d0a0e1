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
func LocalModules(root, folder string) []string {
	used, _ := workspaceOf(root, folder)
	content, _ := os.ReadFile(filepath.Join(root, folder, "go.mod"))
	if module, _ := modfile.Parse("go.mod", content, nil); module != nil {
		used = append(used, replacements(folder, module.Replace)...)
	}
	return used
}

// workspaceOf returns the modules of the nearest go.work, or reports that this leaves out the one in folder.
func workspaceOf(root, folder string) (used []string, leftOut bool) {
	for _, above := range change.Upwards(folder, ".") {
		content, err := os.ReadFile(filepath.Join(root, above, "go.work"))
		work, _ := modfile.ParseWork("go.work", content, nil)
		if err != nil || work == nil {
			continue
		}
		for _, use := range work.Use {
			used = append(used, resolve(above, use.Path))
		}
		_, err = os.Stat(filepath.Join(root, folder, "go.mod"))
		if err == nil && !slices.Contains(used, folder) && !slices.Contains(used, filepath.Join(root, folder)) {
			return nil, true
		}
		return append(used, replacements(above, work.Replace)...), false
	}
	return nil, false
}

func replacements(from string, directives []*modfile.Replace) (folders []string) {
	for _, replaced := range directives {
		if modfile.IsDirectoryPath(replaced.New.Path) {
			folders = append(folders, resolve(from, replaced.New.Path))
		}
	}
	return folders
}

func resolve(from, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(from, path)
}

// FitsInCopy reports whether a copy of the repository has all the code that the module takes from disk.
func (m *Module) FitsInCopy() bool {
	folder, _ := filepath.Rel(m.Root, m.Dir)
	workspace, _ := filepath.Rel(m.Root, m.GOWORK)
	return (!filepath.IsAbs(m.GOWORK) || filepath.IsLocal(workspace)) &&
		!slices.ContainsFunc(LocalModules(m.Root, folder), func(path string) bool { return !filepath.IsLocal(path) })
}
