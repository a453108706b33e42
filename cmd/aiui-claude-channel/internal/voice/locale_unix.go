//go:build unix

package voice

// systemLocale has nothing to add to the environment.
func systemLocale() string { return "" }
