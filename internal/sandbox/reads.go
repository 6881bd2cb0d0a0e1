package sandbox

import "path/filepath"

// WatchReads returns a function, to be called once, that lists those of the repository's files that any process has
// opened in the copy in the meantime. Where the system cannot tell, that function reports false.
func (b *Box) WatchReads(files []string) (opened func() (_ []string, known bool)) {
	w := newWatcher()
	watched := map[string]string{}
	for _, file := range files {
		path := filepath.Join(b.Repo, file)
		watched[path] = file
		w.addReads(path)
	}
	return func() (read []string, known bool) {
		defer w.close()
		known = w.drain(func(path, _ string) {
			if file, ok := watched[path]; ok {
				read = append(read, file)
				delete(watched, path)
			}
		})
		return read, known
	}
}
