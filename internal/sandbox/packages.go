package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const packagesFolder = "node_modules"

// packageCaches are the folders that tools make among the packages, and expect to write to.
var packageCaches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".vitest-cache", ".tmp"}

// linkPackages describes a node_modules folder with a link for each package. A link to the whole would make a
// workspace's packages, which are links themselves, lead back to the working tree.
func (l *layout) linkPackages(folder string) {
	root := l.Root
	l.add(folder, newFolder(0o755))
	found, _ := os.ReadDir(filepath.Join(root, folder))
	for _, item := range found {
		name := filepath.Join(folder, item.Name())
		switch {
		case slices.Contains(packageCaches, item.Name()):
		case item.IsDir() && (strings.HasPrefix(item.Name(), "@") || item.Name() == ".bin"):
			l.linkPackages(name)
		case item.Type() == fs.ModeSymlink:
			l.add(name, l.describe(name))
		default:
			l.link(name)
		}
	}
}
