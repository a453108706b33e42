package attachments

import (
	"crypto/rand"
	"strings"
	"time"
)

// The store deletes only what has a name of its own making, since its folders may be links to folders of the user's.
const (
	timeLayout      = "20060102-150405-"
	randomLength    = 10
	randomLetters   = "abcdefghijklmnopqrstuvwxyz234567"
	ownFolderPrefix = "server-"
)

func newFileName() string   { return time.Now().UTC().Format(timeLayout) + randomName() }
func newFolderName() string { return ownFolderPrefix + randomName() }
func randomName() string    { return strings.ToLower(rand.Text()[:randomLength]) }

// isFileName reports whether newFileName could have made name, with an extension or a suffix such as "-at-1.50s.jpg".
func isFileName(name string) bool {
	const length = len(timeLayout) + randomLength
	if len(name) < length {
		return false
	}
	_, err := time.Parse(timeLayout, name[:len(timeLayout)])
	suffix := name[length:]
	return err == nil && isRandomName(name[len(timeLayout):length]) && (suffix == "" || suffix[0] == '.' || suffix[0] == '-') && !strings.Contains(suffix, " ")
}

// isFolderName reports whether newFolderName could have made name. Windows renames a folder before it clears it.
func isFolderName(name string) bool {
	random, found := strings.CutPrefix(strings.TrimSuffix(name, "-stale"), ownFolderPrefix)
	return found && isRandomName(random)
}

func isRandomName(name string) bool {
	return len(name) == randomLength && strings.Trim(name, randomLetters) == ""
}
