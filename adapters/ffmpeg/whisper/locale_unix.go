//go:build unix

package whisper

// systemLocale has nothing to add to the environment.
func systemLocale() string { return "" }
