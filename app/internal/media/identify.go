package media

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"
)

// headBytes is as much of a file as mimetype looks at.
const headBytes = 4096

// identify works out what a file is from its first bytes, its declared type and its name, trusted
// in that order. If the file is not what it was sent as, the note says so.
func identify(head []byte, declared, name string) (found kind, note string) {
	named, detected := kindOfName(name), mimetype.Detect(head)
	claimed := cmp.Or(bareType(declared), named.mediaType)
	namedAsText := named != kind{} && !isBinary(named.mediaType)
	// Some signatures are so loose that a text can have them: "BM", or "%PDF-" anywhere near its start.
	isText := isA(detected, plainText) || (namedAsText || strings.HasPrefix(claimed, "text/")) && isUTF8(head)
	switch {
	case isText && namedAsText && isBinary(claimed): // browsers declare .ts as a video, and .csv as a spreadsheet
		return named, ""
	case isText && namedAsText:
		return kind{claimed, named.extension}, ""
	case isText && claimed != "" && !isBinary(claimed):
		return kindOfType(claimed, ".txt"), ""
	case len(head) == 0 && claimed != "":
		return neutral, fmt.Sprintf("It was sent as %s, and is empty.", claimed)
	case isText:
		found = kindOfType(bareType(detected.String()), ".txt")
	default:
		found = identifyBinary(detected, claimed)
	}
	if misleads(claimed, found.mediaType, isText) {
		note = fmt.Sprintf("It was sent as %s, but its content is %s.", claimed, found.mediaType)
	}
	return found, note
}

func identifyBinary(detected *mimetype.MIME, claimed string) kind {
	actual := bareType(detected.String())
	known := mimetype.Lookup(claimed)
	switch {
	case isA(detected, "image/png"): // an animated one too
		return kindOfType("image/png", "")
	case actual == "" && (claimed == "" || isOpened(claimed)):
		return neutral
	case actual == "":
		return kindOfType(claimed, neutral.extension)
	case isOpened(actual):
		return kindOfType(actual, "")
	case strings.HasPrefix(claimed, "audio/") && strings.HasPrefix(actual, "video/"):
		// Most containers do not say in their first bytes that they hold only sound.
		return kindOfType("audio/"+strings.TrimPrefix(actual, "video/"), detected.Extension())
	case isRecording(claimed) && detected.Is("application/ogg"):
		return kindOfType(claimed, ".ogg")
	case claimed != "" && isA(known, actual) && !isRecording(actual):
		return kindOfType(claimed, detected.Extension())
	case claimed != "" && known == nil && strings.HasPrefix(claimed, "application/") && !isRecording(actual): // the sender's own format
		return kind{claimed, cmp.Or(detected.Extension(), neutral.extension)}
	}
	return kindOfType(actual, neutral.extension)
}

// isOpened reports whether Claude Code hands a file of this type to the model's API as an image or a
// document, going by its extension. If the content is something else, the API refuses the whole conversation.
func isOpened(mediaType string) bool { return isImage(mediaType) || mediaType == pdfType }

// misleads reports whether a claim promised something else than the model will find.
func misleads(claimed, actual string, isText bool) bool {
	switch {
	case claimed == "" || claimed == actual:
		return false
	case isText:
		return true
	case isRecording(claimed):
		return !isRecording(actual)
	case strings.HasPrefix(claimed, "image/"):
		return !isImage(actual) && (isImage(claimed) || !strings.HasPrefix(actual, "image/"))
	}
	return claimed == pdfType
}

// isUTF8 reports whether the start of a file is text, though its last character may be cut.
func isUTF8(head []byte) bool {
	for cut := range min(utf8.UTFMax, len(head)) {
		if utf8.Valid(head[:len(head)-cut]) {
			return !bytes.Contains(head, []byte{0})
		}
	}
	return false
}

// imageType returns the type of the image that begins with head, or "" if the model cannot read it as one.
func imageType(head []byte) string {
	if found := identifyBinary(mimetype.Detect(head), ""); isImage(found.mediaType) {
		return found.mediaType
	}
	return ""
}
