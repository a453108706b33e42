// Package media turns uploads into files that the model can read: it works out
// their types, scales oversized images, and defines the two media formats.
package media

import (
	"cmp"
	"mime"
	"path"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

const (
	plainText = "text/plain"
	pdfType   = "application/pdf"
)

// kind is a media type, and the extension that a file of it is stored with.
type kind struct{ mediaType, extension string }

// neutral is for a file that nothing should try to open by its name.
var neutral = kind{"application/octet-stream", ".bin"}

// imageTypes are the images that the model reads.
var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// kinds stands in for the system's table, which differs between machines and calls TypeScript
// a video. A type gets the first extension that it has here, and an extension the first type.
var kinds = []kind{
	{"image/png", ".png"}, {"image/jpeg", ".jpg"}, {"image/jpeg", ".jpeg"}, {"image/gif", ".gif"}, {"image/webp", ".webp"},
	{"image/svg+xml", ".svg"}, {pdfType, ".pdf"}, {"application/json", ".json"}, {"application/zip", ".zip"},
	{"application/gzip", ".gz"}, {"application/xml", ".xml"}, {plainText, ".txt"}, {"text/markdown", ".md"}, {"text/csv", ".csv"},
	{"text/html", ".html"}, {"text/css", ".css"}, {"text/javascript", ".js"},
	{"video/webm", ".webm"}, {"video/mp4", ".mp4"}, {"video/quicktime", ".mov"}, {"video/x-matroska", ".mkv"}, {"video/mp2t", ".m2ts"},
	{"audio/webm", ".webm"}, {"audio/wav", ".wav"}, {"audio/mpeg", ".mp3"}, {"audio/ogg", ".ogg"}, {"audio/mp4", ".m4a"},
	{"audio/flac", ".flac"}, {"audio/x-caf", ".caf"}, {"audio/matroska", ".mka"}, neutral,
}

// sourceExtensions are kept on text. Scripts that a double click would run are not among them.
const sourceExtensions = ".ts .tsx .mts .cts .jsx .mjs .cjs .vue .svelte .astro .scss .less .go .py .rb .rs .java .kt .swift .c .h .cc .cpp .hpp " +
	".cs .php .sql .graphql .proto .yaml .yml .toml .ini .tsv .jsonl .ndjson .har .log .diff .patch"

// kindOfName returns what a file's name says that it is, which may be nothing.
func kindOfName(name string) kind {
	extension := strings.ToLower(path.Ext(name))
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.extension == extension }); i >= 0 && kinds[i] != neutral {
		return kinds[i]
	}
	if slices.Contains(strings.Fields(sourceExtensions), extension) {
		return kind{plainText, extension}
	}
	return kind{}
}

// kindOfType gives a media type its extension, or otherwise if it has none.
func kindOfType(mediaType, otherwise string) kind {
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.mediaType == mediaType }); i >= 0 {
		return kinds[i]
	}
	if known := mimetype.Lookup(mediaType); known != nil {
		return kind{mediaType, cmp.Or(known.Extension(), otherwise)}
	}
	return kind{mediaType, otherwise}
}

// bareType returns a media type in lower case without its parameters, or "" if it is not
// valid or says nothing.
func bareType(mediaType string) string {
	bare, _, _ := strings.Cut(mediaType, ";")
	bare, _, err := mime.ParseMediaType(bare)
	if err != nil || !strings.Contains(bare, "/") || len(bare) > 255 || bare == neutral.mediaType {
		return ""
	}
	return bare
}

// isA reports whether a format is mediaType, or is built on it as a .docx is on a zip file.
func isA(format *mimetype.MIME, mediaType string) bool {
	for ; format != nil; format = format.Parent() {
		if format.Is(mediaType) {
			return true
		}
	}
	return false
}

// isBinary reports whether a media type is known not to be text.
func isBinary(mediaType string) bool {
	if known := mimetype.Lookup(mediaType); known != nil {
		return !isA(known, plainText)
	}
	return isRecording(mediaType) || strings.HasPrefix(mediaType, "image/")
}

func isImage(mediaType string) bool { return slices.Contains(imageTypes, mediaType) }

func isRecording(mediaType string) bool {
	return strings.HasPrefix(mediaType, "audio/") || strings.HasPrefix(mediaType, "video/")
}
