// Package lists has what package slices lacks.
package lists

// Keep returns the wanted items in a list of their own, which is nil only if list is.
func Keep[T any](list []T, wanted func(T) bool) []T {
	kept := list[:0:0]
	for _, item := range list {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// GroupBy keeps the order of the items within each group.
func GroupBy[T any, K comparable](list []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range list {
		k := key(item)
		groups[k] = append(groups[k], item)
	}
	return groups
}
