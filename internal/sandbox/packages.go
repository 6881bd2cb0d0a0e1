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
func (b *Box) linkPackages(folder string, add func(name string, e entry)) {
	root := b.snapshot.Root
	add(folder, entry{mode: fs.ModeDir | 0o755})
	found, _ := os.ReadDir(filepath.Join(root, folder))
	for _, item := range found {
		name := filepath.Join(folder, item.Name())
		switch {
		case slices.Contains(packageCaches, item.Name()):
		case item.IsDir() && (strings.HasPrefix(item.Name(), "@") || item.Name() == ".bin"):
			b.linkPackages(name, add)
		case item.Type() == fs.ModeSymlink:
			if link, ok := b.describeOriginal(name); ok {
				add(name, link)
			}
		default:
			add(name, entry{mode: fs.ModeSymlink, origin: filepath.Join(root, name)})
		}
	}
}
