// Package realpath says where a path really leads.
package realpath

import (
	"os"
	"path/filepath"
)

// Resolve follows the links in an absolute path, whose end need not exist.
func Resolve(path string) string { return resolve(path, mostLinks) }

const mostLinks = 40

func resolve(path string, linksLeft int) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	parent := filepath.Dir(path)
	if parent == path || !filepath.IsAbs(path) {
		return path
	}
	parent = resolve(parent, linksLeft)
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || linksLeft == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return resolve(target, linksLeft-1)
}

// Within returns a path from a folder, with forward slashes, if it is spelled as lying in that folder.
func Within(folder, path string) (string, bool) {
	inner, err := filepath.Rel(folder, path)
	if err != nil || !filepath.IsLocal(inner) {
		return "", false
	}
	return filepath.ToSlash(inner), true
}
