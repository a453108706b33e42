package whisper

import "golang.org/x/sys/windows"

// systemLocale returns the user's display language, which Windows does not put in the environment.
func systemLocale() string {
	names, err := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME)
	if err != nil || len(names) == 0 {
		return ""
	}
	return names[0]
}
